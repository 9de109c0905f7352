"""How much each row counts: its weight, its repeats and its unit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reportgen.count.rows import Mean
from reportgen.count.tally import Mass, correction, dot
from reportgen.sample import Codes, Floats


@dataclass(frozen=True)
class Weights:
    weight: Floats | None = None
    count: Floats | None = None
    cluster: Codes | None = None

    @property
    def weighted(self) -> bool:
        return self.weight is not None

    @cached_property
    def total(self) -> Floats | None:
        """Each row's weight times its repeats; None when every row counts once."""
        if self.weight is None or self.count is None:
            return self.count if self.weight is None else self.weight
        return self.weight * self.count

    @cached_property
    def amounts(self) -> tuple[Floats | None, ...]:
        """What a row adds to Σw, Σw² and the rows, or to all three at once. None is 1."""
        if self.weight is None or self.total is None:
            return (self.count,)
        return self.total, self.total * self.weight, self.count

    def take(self, rows: NDArray[Any]) -> "Weights":
        weight, count = (None if values is None else values[rows] for values in (self.weight, self.count))
        # Numbering the units anew keeps a slice's cost in step with its own rows.
        cluster = None if self.cluster is None else np.unique(self.cluster[rows], return_inverse=True)[1]
        return Weights(weight, count, cluster)

    def masses(self, codes: NDArray[Any], size: int) -> list[Mass]:
        """Add up the rows that have each code."""
        sums = [np.bincount(codes, amount, size).astype(float).tolist() for amount in self.amounts]
        return [Mass(*mass) for mass in zip(*(sums if self.weighted else sums * 3), strict=True)]

    def rows(self, members: NDArray[np.bool_]) -> float:
        return float(np.count_nonzero(members) if self.count is None else self.count[members].sum())

    def units(self, members: NDArray[np.bool_]) -> float:
        if self.cluster is None:
            return self.rows(members)
        return float(np.count_nonzero(np.bincount(self.cluster[members])))

    def per_unit(self, terms: Floats) -> Floats:
        """Weight the rows' terms, in place where it can, so that their squares sum to a variance."""
        if self.cluster is not None:
            weighted = terms if self.total is None else terms * self.total
            return np.bincount(self.cluster, weighted).astype(float, copy=False)
        if self.weight is not None:
            terms *= self.weight
        if self.count is not None:
            terms *= np.sqrt(self.count)
        return terms

    def average(self, values: NDArray[Any]) -> float:
        return float(np.average(values, weights=self.total))

    def mean(self, values: NDArray[Any]) -> Mean:
        average = self.average(values)
        total = len(values) if self.total is None else float(self.total.sum())
        terms = self.per_unit(values - np.float64(average))
        units = self.units(np.ones(len(values), bool))
        return Mean(average, correction(units) * dot(terms, terms) / total**2, units)
