"""The pieces that sections are made of. Each has a template of its own name under blocks/."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from reportgen.render.charts.overview import pens
from reportgen.render.charts.plot import HALF, THIRD, WIDE, Chart, Key, Pen, Size
from reportgen.render.fonts import ems
from reportgen.render.sections.explorer import Explorer
from reportgen.render.table import Table
from reportgen.render.words.terms import prose
from reportgen.report import Model, Report


class Text(NamedTuple):
    """A paragraph that leads into what follows it."""

    text: str


class Terms(NamedTuple):
    title: str
    entries: Sequence[tuple[str, str]]


class Shaded(NamedTuple):
    text: str
    shade: float = 0.0
    right: bool = False


class Matrix(NamedTuple):
    """A confusion matrix whose rows are the true class."""

    model: str
    subtitle: str
    header: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Shaded]]]
    caption: str


@dataclass(frozen=True)
class Row:
    """Things that stand side by side on paper, and wrap on a phone."""

    items: Sequence[Chart | Table | Matrix]
    across: int
    legend: Sequence[Key] = ()


Block = Text | Terms | Table | Row | Explorer
Panel = Callable[[Model, Pen, Size], Chart]


def across(count: int) -> int:
    """Choose the row length that leaves the fewest gaps."""
    return 2 if count in (1, 2, 4) else 3


def rows(items: Iterable[Chart | Table | Matrix | None], length: int = 2) -> Iterator[Row]:
    shown = [item for item in items if item]
    for start in range(0, len(shown), length):
        row = shown[start : start + length]
        legends = [item.legend for item in row if isinstance(item, Chart) and item.legend]
        if legends and all(legend == legends[0] for legend in legends) and _is_long(legends[0]):
            yield Row(
                [replace(item, legend=()) if isinstance(item, Chart) else item for item in row],
                length,
                legends[0],
            )
        else:
            yield Row(row, length)


def _is_long(legend: Sequence[Key]) -> bool:
    """A legend of several lines stands once, above its row."""
    return sum(ems(key.label) + 3 for key in legend) > 64


def panels(report: Report, models: Sequence[Model], *kinds: Panel) -> Iterator[Row]:
    """Lay out each kind of chart for each model; a lone model's charts share their rows."""
    own, length = pens(report), across(len(models) if len(models) > 1 else len(kinds))
    size = HALF if length == 2 else THIRD
    groups = [[kind(model, own[model.name], size) for model in models] for kind in kinds]
    for group in groups if len(models) > 1 else [[chart for each in groups for chart in each]]:
        yield from rows(group, length)


def half_panel(report: Report, model: Model, kind: Panel) -> Chart:
    """Make one model's chart, to share a row with something else."""
    return kind(model, pens(report)[model.name], HALF)


def alone(chart: Chart) -> Row:
    """Stretch a chart across the page."""
    return Row([replace(chart, plot=chart.plot._replace(size=WIDE))], 1)


def excerpt(table: Table, keep: Sequence[int], remark: str) -> Table:
    """Show only some rows of a long table, and say so."""
    if len(keep) == len(table.records):
        return table
    return replace(
        table, records=[table.records[row] for row in sorted(keep)], remark=prose([remark, table.remark])
    )
