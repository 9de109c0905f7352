"""Which periods speak for the present."""

from collections.abc import Sequence
from statistics import median

from reportgen.report import Slice


def recent(periods: Sequence[Slice]) -> Sequence[Slice]:
    """Give the latest period; and first the one before it, if the latest has under half the usual rows.

    An export that runs a few hours into a new month would otherwise hide the month that matters.
    """
    sizes = [part.rows + part.unlabelled for part in periods]
    return periods[-2:] if sizes and sizes[-1] < median(sizes) / 2 else periods[-1:]


def recent_shifts(periods: Sequence[Slice]) -> list[Slice]:
    """Give the recent periods whose PSI counts: a period just begun counts once it has rows enough."""
    return [
        part
        for at, part in enumerate(recent(periods))
        if not (at and part.shift and part.shift.verdict == "too_few_rows")
    ]
