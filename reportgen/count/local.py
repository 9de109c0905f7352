"""Rows held in this process's memory."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from reportgen.count.rows import Counted, Disagreement, class_weights
from reportgen.count.scores import count_scores, count_values
from reportgen.count.tally import BLOCK, Cells
from reportgen.count.weights import Weights
from reportgen.sample import NO_LABEL, Floats, Group, Grouping, ModelInfo, Predictions, Sample, SampleInfo


@dataclass(frozen=True)
class LocalRows:
    """A sample, or the rows of it that `picked` lists. A column is copied only while it is counted."""

    sample: Sample
    picked: NDArray[np.intp] | None = None

    @property
    def info(self) -> SampleInfo:
        return self.sample.info

    @property
    def weighted(self) -> bool:
        return self.sample.weight is not None

    @cached_property
    def truth(self) -> NDArray[Any]:
        return self.column(self.sample.truth)

    @cached_property
    def weights(self) -> Weights:
        whole = Weights(self.sample.weight, self.sample.count, self.sample.cluster)
        return whole if self.picked is None else whole.take(self.picked)

    @cached_property
    def _no_label(self) -> NDArray[np.bool_]:
        return np.asarray(np.isnan(self.truth) if self.truth.dtype.kind == "f" else self.truth == NO_LABEL)

    @cached_property
    def unlabelled(self) -> int:
        return round(self.weights.rows(self._no_label))

    @property
    def labelled(self) -> Self:
        return self._split[0] if self.unlabelled else self

    @cached_property
    def _split(self) -> tuple[Self, Self]:
        known, unknown = (np.flatnonzero(rows) for rows in (~self._no_label, self._no_label))
        return self._only(known), self._only(unknown)

    def _only(self, rows: NDArray[np.intp]) -> Self:
        return type(self)(self.sample, rows if self.picked is None else self.picked[rows])

    def column(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.picked is None else values.take(self.picked)

    def predictions(self, model: str) -> Predictions:
        return self.sample.predictions[model]

    def slices(self) -> Iterator[tuple[Group, Self]]:
        for grouping in self.sample.groupings:
            yield from zip(grouping.groups, map(self._only, _members(grouping)), strict=True)

    def keep_exact(self, cutoffs: Mapping[str, Sequence[float]]) -> None:
        """Nothing is pooled here."""

    def at_prevalence(self, prevalence: float) -> Self:
        negatives, positives = self.labelled.weights.masses(self.labelled.truth, 2)
        # NO_LABEL, as a position, picks the last factor.
        factors = np.array([*class_weights(negatives.weight, positives.weight, prevalence), 1.0])[self.truth]
        weight = factors if self.sample.weight is None else factors * self.sample.weight
        return type(self)(replace(self.sample, weight=weight))

    def count_scores(self, model: ModelInfo, *, paired: bool) -> Counted:
        output, known = self.predictions(model.name), self.labelled
        cells = None
        if output.predicted is not None:
            tn, fp, fn, tp = known.weights.masses(2 * known.truth + known.column(output.predicted), 4)
            cells = Cells(tp, fp, fn, tn)
        if output.scores is None:
            return Counted(None, cells)
        tally, influence = count_scores(
            known.column(output.scores),
            known.truth == 1,
            known.weights,
            reverse=model.reversed,
            paired=paired,
        )
        if self.unlabelled:
            waiting = self._split[1]
            rest = count_values(waiting.column(output.scores), waiting.weights, reverse=model.reversed)
            tally = replace(tally, unlabelled=rest)
        return Counted(tally, cells, influence)

    def covariance(self, influences: Sequence[Floats]) -> Floats:
        matrix = np.zeros((len(influences), len(influences)))
        for start in range(0, len(influences[0]), BLOCK):
            block = np.stack([terms[start : start + BLOCK] for terms in influences])
            matrix += block @ block.T
        return matrix

    def disagreement(self, *models: tuple[ModelInfo, float | None]) -> Disagreement:
        return self.compare_hits(*(self._hits(model, threshold) for model, threshold in models))

    def compare_hits(self, *hits: NDArray[np.bool_]) -> Disagreement:
        """Compare where two models are right, among the labelled rows."""
        first, second = hits
        weights = self.labelled.weights
        difference = weights.mean(first.astype(float) - second)
        return Disagreement(weights.rows(first & ~second), weights.rows(second & ~first), difference)

    def _hits(self, model: ModelInfo, threshold: float | None) -> NDArray[np.bool_]:
        output, known = self.predictions(model.name), self.labelled
        if output.predicted is not None:
            return np.asarray(known.column(output.predicted) == known.truth)
        assert output.scores is not None and threshold is not None
        scores = known.column(output.scores)
        return np.asarray((scores <= threshold if model.reversed else scores >= threshold) == known.truth)


def _members(grouping: Grouping) -> list[NDArray[np.intp]]:
    """List each group's rows, with one radix sort for the whole column."""
    codes = grouping.codes.astype(np.min_scalar_type(len(grouping.groups)), copy=False)
    ends = np.bincount(codes, minlength=len(grouping.groups)).cumsum()
    return np.split(codes.argsort(kind="stable"), ends[:-1])
