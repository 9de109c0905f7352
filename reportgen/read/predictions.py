"""Labels and one model's output as arrays, with every cell checked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.read.faults import not_a_class, not_a_level, not_a_probability
from reportgen.read.model_columns import ModelColumns
from reportgen.read.outcome import Outcome
from reportgen.read.rows import Column, Mask, Rows
from reportgen.read.table import Table
from reportgen.read.values import is_missing, key
from reportgen.sample import NO_LABEL, Codes, Floats, Predictions


def read_truth(rows: Rows, outcome: Outcome) -> NDArray[Any]:
    return rows.numbers(rows.label) if outcome.task == "regression" else _classes(rows, rows.label, outcome)


def read_predictions(rows: Rows, table: Table, model: ModelColumns, outcome: Outcome) -> Predictions:
    """Read a model's columns, leaving NaN or NO_LABEL where it gave nothing."""
    predicted = _classes(rows, [(table, model.predicted)], outcome) if model.predicted else None
    if model.per_class:
        given = {
            outcome.class_of(name): rows.numbers([(table, cell.column)], cell.element)
            for name, cell in model.per_class.items()
        }
        # A class that only another model knows gets no probability from this one.
        per_class = tuple(given[name] if name in given else np.zeros(rows.size) for name in outcome.classes)
        return Predictions(per_class=per_class, predicted=predicted)
    if model.score is None:
        return Predictions(predicted=predicted)
    column = [(table, model.score.column)]
    scores = (
        _levels(rows, column, model.levels) if model.levels else rows.numbers(column, model.score.element)
    )
    if model.confidence_in:
        rows.refuse(column, (scores < 0) | (scores > 1), not_a_probability)
        classes = _classes(rows, [(table, model.confidence_in)], outcome)
        # Rounding makes 1 - 0.9 the 0.1 that a user would type as a cutoff.
        scores = np.select([classes == 1, classes == 0], [scores, np.round(1 - scores, 15)], np.nan)
    return Predictions(scores, predicted=predicted)


def missing(*columns: NDArray[Any] | None) -> Mask | None:
    """Mark the rows where any of these columns has no value; None if there is no such row."""
    result = None
    for values in columns:
        if values is None or not len(values):
            continue
        is_float = values.dtype.kind == "f"
        if np.isnan(values.min()) if is_float else values.min() == NO_LABEL:
            gaps = np.isnan(values) if is_float else values == NO_LABEL
            result = gaps if result is None else result | gaps
    return result


def keep_rows(predictions: Predictions, keep: Mask) -> Predictions:
    return replace(
        predictions,
        scores=None if predictions.scores is None else predictions.scores[keep],
        per_class=tuple(column[keep] for column in predictions.per_class),
        predicted=None if predictions.predicted is None else predictions.predicted[keep],
    )


def _classes(rows: Rows, column: Column, outcome: Outcome) -> Codes:
    return _looked_up(rows, column, outcome.code, partial(not_a_class, outcome=outcome))


def level_ranks(levels: tuple[str, ...]) -> Callable[[str], int | None]:
    ranks = {key(level): at for at, level in enumerate(levels, 1)}
    return lambda text: ranks.get(key(text), NO_LABEL if is_missing(text) else None)


def _levels(rows: Rows, column: Column, levels: tuple[str, ...]) -> Floats:
    codes = _looked_up(rows, column, level_ranks(levels), partial(not_a_level, levels=levels))
    return np.where(codes == NO_LABEL, np.nan, codes.astype(np.float64))


def _looked_up(
    rows: Rows,
    column: Column,
    code: Callable[[str], int | None],
    error: Callable[[str, str, str], InputError],
) -> Codes:
    coded = rows.coded(column)
    codes = [code(text) for text in coded.texts]
    if None in codes:
        rows.refuse(column, np.array([each is None for each in codes])[coded.codes], error)
    return coded.mapped([NO_LABEL if each is None else each for each in codes])
