"""What each kind of model supplies, so that the rest of a run need not know the kind."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from reportgen.metrics.differences import Difference
from reportgen.metrics.stability import Distribution
from reportgen.report import Metrics, Model, Pooling, RocOrder
from reportgen.sample import ModelInfo

RowsIn = TypeVar("RowsIn", contravariant=True)
Pairing = TypeVar("Pairing")

PairedTest = Callable[[Model, Model, str], Difference]
"""Compares two models of one sample on a measure."""


class Measured(NamedTuple):
    """One model on one slice."""

    rows: int
    metrics: Metrics
    small: bool
    predictions: Callable[[], Distribution] | None
    positives: int | None = None
    pooling: Pooling | None = None


@dataclass(frozen=True)
class Assessed(Generic[Pairing]):
    """One model on a whole sample."""

    model: Model
    predictions: Distribution | None
    pairing: Pairing
    """What is kept, once the counts are dropped, to compare this model with others."""


class Task(Protocol[RowsIn, Pairing]):
    headlines: tuple[str, ...]
    """The measures that models are compared by: the first that they have."""

    def assess(
        self, rows: RowsIn, model: ModelInfo, earlier: Model | None, *, paired: bool
    ) -> Assessed[Pairing]:
        """Measure a model in full. `earlier` is the same model on the baseline."""

    def measure(self, rows: RowsIn, model: Model, *, in_full: bool) -> Measured:
        """Measure an assessed model on a slice; unless `in_full`, costly measures may be left out."""

    def paired_test(self, rows: RowsIn, pairings: Mapping[str, Pairing]) -> PairedTest: ...

    def roc_order(self, first: Pairing, second: Pairing) -> RocOrder | None: ...
