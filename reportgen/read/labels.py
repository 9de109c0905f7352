"""Count the labels of the selected rows, and settle the outcome from them."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.errors import InputError
from reportgen.read.faults import blank_labels
from reportgen.read.inputs import Files
from reportgen.read.model_columns import ModelColumns
from reportgen.read.outcome import (
    MAX_CLASSES,
    MAX_NUMERIC_CLASSES,
    Outcome,
    choose_outcome,
    label_counts,
    numeric_outcome,
    outcome_after,
)
from reportgen.read.rows import Rows
from reportgen.read.table import Table
from reportgen.read.values import is_fraction, listed, quoted
from reportgen.report import Choice, Report
from reportgen.settings import Settings

# Enough to exceed the limit on classes, whatever spellings merge.
_MOST_LABELS = 10 * MAX_CLASSES


def settle_outcome(
    samples: list[Rows],
    baseline: list[Rows],
    files: Files,
    report: Report | None,
    numeric: bool,
    settings: Settings,
) -> tuple[Outcome, list[Choice]]:
    """Decide by the current labels or, where those show fewer than two values, the baseline's too."""
    if numeric and (settings.task or any(map(_is_continuous, samples + baseline))):
        return numeric_outcome(settings)
    each = [_count(rows, settings) for rows in samples]
    counts = sum(each, Counter[str]())
    if len(label_counts(counts)) < 2:
        counts = sum((_count(rows, settings) for rows in baseline), counts)
    labels = list(label_counts(counts))
    column = next((rows.label[0][1] for rows in samples + baseline if rows.label), "label")
    if report is not None:
        return outcome_after(report, column, counts, settings, files.has_class_columns(labels))
    if not labels:
        raise all_blank(samples + baseline)
    is_open = not settings.task and settings.positive is None and not any(map(is_fraction, labels))
    if is_open and len(labels) > 2 and max(len(label_counts(own)) for own in each) == 2:
        raise InputError(
            f"each file's {quoted(column)} has two values, but together they hold "
            f"{listed(map(quoted, labels))}.\nWrite the labels alike in every file, or say --task multiclass."
        )
    return choose_outcome(column, counts, settings, files.has_class_columns(labels))


def with_every_class(
    outcome: Outcome, samples: Sequence[Rows], models: Mapping[Table, Sequence[ModelColumns]]
) -> Outcome:
    """Add the classes that are only predicted, have only a column, or occur only in the baseline."""
    for rows in samples:
        own = [(table, model) for table in rows.picks for model in models.get(table, ())]
        for column in (rows.label, *([(table, model.predicted)] for table, model in own if model.predicted)):
            found = label_counts(rows.coded(column).counts(most=_MOST_LABELS))
            if found and not any(map(outcome.class_of, found)):
                table, name = column[0]
                raise InputError(
                    f"{quoted(name)} in {table.name} holds {listed(map(quoted, found))}, but the classes are "
                    f"{listed(map(quoted, outcome.classes))}.\nWrite the classes alike in every column."
                )
            outcome = outcome.including(found)
    return outcome.including(name for own in models.values() for model in own for name in model.per_class)


def all_blank(samples: Sequence[Rows]) -> InputError:
    table, column = next(rows.label[0] for rows in samples if rows.label)
    return blank_labels(column, table.name)


def _count(rows: Rows, settings: Settings) -> Counter[str]:
    return rows.coded(rows.label).counts(rows.repeats(settings.count), _MOST_LABELS)


def _is_continuous(rows: Rows) -> bool:
    """Check a few hundred rows: so many values among so few cannot be strays."""
    spread = rows.unchecked(rows.label)[:: max(1, rows.size // 200)]
    return len(np.unique(spread[np.isfinite(spread)])) > MAX_NUMERIC_CLASSES
