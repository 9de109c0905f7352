"""What the tasks ask of rows, wherever those are kept."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

from reportgen.count.tally import Cells, Tally
from reportgen.errors import InputError
from reportgen.sample import Floats, Group, ModelInfo, SampleInfo


class Mean(NamedTuple):
    """A weighted mean, its variance, and the number of independent units behind it."""

    value: float
    variance: float
    units: float


class Disagreement(NamedTuple):
    """Two models on the same rows: where only one is right, and the mean of first minus second."""

    only_first: float
    only_second: float
    difference: Mean


@dataclass(frozen=True)
class Counted:
    """One binary model's counts."""

    tally: Tally | None
    cells: Cells | None = None
    """From a column of predicted classes."""
    influence: Any = None
    """What `covariance` needs of this model. None where the AUC is undefined."""


class Rows(Protocol):
    @property
    def info(self) -> SampleInfo: ...

    @property
    def weighted(self) -> bool: ...

    @property
    def unlabelled(self) -> int: ...

    def slices(self) -> Iterator[tuple[Group, Self]]:
        """Give each segment's and each period's rows, in display order."""

    def keep_exact(self, cutoffs: Mapping[str, Sequence[float]]) -> None:
        """Before counts are asked for, name each model's cutoffs that no pooling of scores may blur."""


class BinaryRows(Rows, Protocol):
    def at_prevalence(self, prevalence: float) -> Self:
        """Weight the classes by `class_weights`. Rows without a label keep their weight."""

    def count_scores(self, model: ModelInfo, *, paired: bool) -> Counted: ...

    def covariance(self, influences: Sequence[Any]) -> Floats:
        """Give the covariance matrix of these models' AUCs."""

    def disagreement(self, *models: tuple[ModelInfo, float | None]) -> Disagreement:
        """Compare two models' decisions, each by its predicted classes or else at its threshold."""


def class_weights(negatives: float, positives: float, prevalence: float) -> tuple[float, float]:
    """Give the negatives' and the positives' factors that reach an event rate and keep the total weight."""
    total = negatives + positives
    if not total:
        return 1.0, 1.0
    if not (negatives and positives):
        raise InputError("--prevalence needs rows of both classes to weight, but only one class is present.")
    return (1 - prevalence) * total / negatives, prevalence * total / positives
