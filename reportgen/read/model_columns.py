"""Where one model's output is, given the column or pattern that names it."""

import re
import shlex
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reportgen.errors import InputError
from reportgen.read.families import CLASS, Family
from reportgen.read.names import is_prediction_name
from reportgen.read.outcome import Outcome
from reportgen.read.preview import Preview
from reportgen.read.values import fold, key, listed, quoted
from reportgen.sample import Floats


class Cell(NamedTuple):
    """A column, or one element of a column of vectors."""

    column: str
    element: int | None = None


@dataclass(frozen=True)
class ModelColumns:
    name: str
    named: bool = False
    """The user gave the name."""
    source: str | None = None
    """The column or pattern, as --score takes it."""
    score: Cell | None = None
    per_class: dict[str, Cell] = field(default_factory=dict)
    predicted: str | None = None
    confidence_in: str | None = None
    """The score belongs to the class in this column, whichever that is."""
    levels: tuple[str, ...] = ()

    @property
    def cells(self) -> list[Cell]:
        return [self.score] if self.score else list(self.per_class.values())

    @property
    def number_columns(self) -> list[str]:
        return [] if self.levels else list(dict.fromkeys(cell.column for cell in self.cells))

    @property
    def text_columns(self) -> list[str]:
        return [name for name in (self.predicted, self.confidence_in, self.levels and self.source) if name]


def from_family(family: Family, preview: Preview, outcome: Outcome) -> ModelColumns:
    needed = outcome.classes if outcome.positive is None else [outcome.positive]
    if lacking := [name for name in needed if name not in family.columns]:
        expected = listed(quoted(family.pattern.replace(CLASS, name)) for name in lacking)
        raise InputError(
            f"{preview.name} has no score column for the class {listed(map(quoted, lacking))}: "
            f"expected {expected}.\nName the columns with --score 'PREFIX{CLASS}', use predicted classes "
            "alone with --predicted COL, or drop the class with --where."
        )
    if outcome.positive is not None:
        column = family.columns[outcome.positive]
        return ModelColumns(column, source=column, score=Cell(column))
    name = re.sub(r"^[\W_]+|[\W_]+$", "", re.sub(r"\(.*\{class\}.*\)|[\W_]?\{class\}", "", family.pattern))
    per_class = {label: Cell(column) for label, column in family.columns.items()}
    return ModelColumns(name or "model", source=family.pattern, per_class=per_class)


def from_column(column: str, preview: Preview, outcome: Outcome, levels: tuple[str, ...]) -> ModelColumns:
    if outcome.task != "regression" and (vectors := preview.vectors(column)) is not None:
        return _from_vectors(column, vectors.shape[1], preview, outcome)
    if outcome.task == "multiclass":
        raise InputError(
            f"the label has {len(outcome.classes)} classes, so {quoted(column)} alone cannot score it.\n"
            f"Name a column per class with --score 'PREFIX{CLASS}', predicted classes with "
            f"--predicted {shlex.quote(column)}, or the class that it scores with --positive."
        )
    if holds_levels(column, preview, levels):
        return ModelColumns(column, source=column, score=Cell(column), levels=levels)
    sibling = confidence_in(column, preview, outcome)
    if sibling and outcome.against_rest:
        raise InputError(
            f"{quoted(column)} scores whichever class was predicted, so it cannot rank one class against the "
            f"rest.\nWrite a score for every class, or use --predicted {shlex.quote(sibling)} alone."
        )
    return ModelColumns(column, source=column, score=Cell(column), confidence_in=sibling)


def holds_levels(column: str, preview: Preview, levels: tuple[str, ...]) -> bool:
    if not levels:
        return False
    known = [key(text) in map(key, levels) for text in preview.values(column)]
    return any(known) and (all(known) or not preview.is_numeric(column))


def confidence_in(column: str, preview: Preview, outcome: Outcome) -> str | None:
    """Find the predicted class that a score belongs to, as PyCaret's `prediction_score` does."""
    if outcome.task != "binary" or not (is_prediction_name(column) and "score" in fold(column)):
        return None
    sibling = preview.find(fold(column).replace("score", "label"))
    if sibling is None or not preview.is_within_unit(column):
        return sibling if sibling and may_be_confidence(column, sibling, preview, outcome) else None
    flagged, others = _by_decision(column, sibling, preview, outcome)
    # The same names over an ordinary probability: it is low where the event is not predicted.
    is_plain = others.min(initial=1) < 0.5 and (np.median(others) < 0.5 or _is_cut(flagged, others))
    return None if is_plain else sibling


def may_be_confidence(column: str, predicted: str, preview: Preview, outcome: Outcome) -> bool:
    """Spot a score that is never under a half, beside classes that are not a cut through it."""
    flagged, others = _by_decision(column, predicted, preview, outcome)
    scores = preview.finite(column)
    in_upper_half = any(((scores >= whole / 2) & (scores <= whole)).all() for whole in (1, 100))
    return len(others) > 0 and len(set(scores)) > 1 and in_upper_half and not _is_cut(flagged, others)


def _by_decision(column: str, predicted: str, preview: Preview, outcome: Outcome) -> list[Floats]:
    scores, codes = (
        preview.numbers(column),
        np.array([outcome.code(text) for text in preview.texts(predicted)]),
    )
    return [scores[np.isfinite(scores) & (codes == code)] for code in (1, 0)]


def _is_cut(flagged: Floats, others: Floats) -> bool:
    """Allow for a few decisions that were overridden."""
    return len(flagged) > 0 and bool(np.quantile(others, 0.98) <= np.quantile(flagged, 0.02))


def _from_vectors(column: str, width: int, preview: Preview, outcome: Outcome) -> ModelColumns:
    indices = {str(at): at for at in range(width)} | ({"false": 0, "true": 1, "-1": 0} if width == 2 else {})
    if strangers := [name for name in outcome.classes if key(name) not in indices]:
        raise InputError(
            f"{quoted(column)} in {preview.name} holds vectors of {width}, and nothing says which element is "
            f"the class {quoted(strangers[0])}.\n"
            f"Give --label a column of class indices from 0 to {width - 1}, or write a column per class."
        )
    if outcome.positive is not None:
        return ModelColumns(column, source=column, score=Cell(column, indices[key(outcome.positive)]))
    by_index = {indices[key(name)]: name for name in outcome.classes}
    per_class = {by_index.get(at, str(at)): Cell(column, at) for at in range(width)}
    return ModelColumns(column, source=column, per_class=per_class)
