"""Several classes: the choice among them, and each against the rest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from reportgen.audit.grades import grade
from reportgen.count.classes import ClassCounts
from reportgen.count.local import LocalRows
from reportgen.count.tally import Cells, Mass, Tally
from reportgen.measures import MEASURES, SMALL
from reportgen.metrics import curves, multiclass, ranking
from reportgen.metrics.differences import cautious, mcnemar
from reportgen.metrics.intervals import clopper_pearson, proportion, undefined, wald
from reportgen.report import ClassResult, DepthCurve, Estimate, Metrics, Model
from reportgen.sample import ModelInfo
from reportgen.tasks.task import Assessed, Measured, PairedTest

Hits = NDArray[np.bool_]

_DRAWN_CLASSES = 8
_CURVE_POINTS = 100
_KEYS = [
    key
    for key, measure in MEASURES.items()
    if "multiclass" in measure.tasks and key != "psi" and "change" not in key
]


@dataclass
class Multiclass:
    classes: Sequence[str]
    headlines: tuple[str, ...] = ("accuracy",)

    def assess(
        self, rows: LocalRows, model: ModelInfo, earlier: Model | None, *, paired: bool
    ) -> Assessed[Hits]:
        counts = ClassCounts(rows, model.name, len(self.classes))
        cells = counts.cells()
        metrics, ranked, design_effect = self._figures(counts, cells, with_curves=True)
        classes = [
            ClassResult(
                name=name,
                rows=round((own.tp + own.fn).rows),
                predicted=round((own.tp + own.fp).rows),
                metrics=multiclass.of_class(own, rows.weighted)
                | {key: rank.metrics[key] for key in ("auc", "ks")},
                grades=grade(rank.metrics, provisional=rank.small),
                curve=curve,
            )
            for name, own, (rank, curve) in zip(self.classes, cells, ranked, strict=True)
        ]
        table, size = counts.table(), _rows(cells)
        result = Model(
            name=model.name,
            rows=size,
            metrics=metrics,
            grades=grade(metrics, provisional=any(each.grades.provisional for each in classes)),
            confusion={"classes": list(self.classes), "counts": _amounts(table)} if size else None,
            design_effect=design_effect,
            classes_given=rows.predictions(model.name).predicted is not None,
            classes=_with_weakest_curves(classes) if size else [],
            mistakes=multiclass.commonest_mistakes(table, self.classes),
            unnormalised=counts.unnormalised() if counts.has_scores else None,
        )
        return Assessed(result, self._predictions(counts), counts.hits)

    def measure(self, rows: LocalRows, model: Model, *, in_full: bool) -> Measured:
        counts = ClassCounts(rows, model.name, len(self.classes))
        cells = counts.cells()
        metrics = self._figures(counts, cells, with_curves=False)[0]
        return Measured(_rows(cells), metrics, _rows(cells) < SMALL, lambda: self._predictions(counts))

    def _predictions(self, counts: ClassCounts) -> dict[str, Mass]:
        return dict(zip(self.classes, counts.choices_of_everyone(), strict=True))

    def _figures(
        self, counts: ClassCounts, cells: list[Cells], *, with_curves: bool
    ) -> tuple[Metrics, list[tuple[ranking.Ranking, DepthCurve | None]], float]:
        missing = undefined("no_scores" if _rows(cells) else "no_labels")
        ranked: list[tuple[ranking.Ranking, DepthCurve | None]]
        ranked = [(ranking.Ranking({"auc": missing, "ks": missing}), None)] * len(cells)
        if not _rows(cells):
            return dict.fromkeys(_KEYS, missing), ranked, 1.0
        accuracy, design_effect = _accuracy(counts, cells)
        metrics = {"accuracy": accuracy, "auc": missing, "log_loss": missing}
        if counts.has_scores:
            ranked, variance = counts.rank(lambda tally: _against_rest(tally, with_curves))
            metrics["auc"] = _macro_auc([rank for rank, _ in ranked], variance)
            is_probability = counts.are_probabilities
            metrics["log_loss"] = (
                Estimate(counts.log_loss()) if is_probability else undefined("not_probabilities")
            )
        return metrics | multiclass.averages(cells, counts.rows.weighted), ranked, design_effect

    def paired_test(self, rows: LocalRows, pairings: Mapping[str, Hits]) -> PairedTest:
        simple = not (rows.weighted or rows.info.cluster_column)
        return lambda first, second, _: mcnemar(
            rows.compare_hits(pairings[first.name], pairings[second.name]), simple
        )

    def roc_order(self, first: Hits, second: Hits) -> None:
        return None


def _rows(cells: Sequence[Cells]) -> int:
    return round(sum(cell.rows for cell in cells[0]))


def _amounts(table: NDArray[np.float64]) -> list[list[int | float]]:
    return [[curves.amount(weight) for weight in row] for row in table.tolist()]


def _accuracy(counts: ClassCounts, cells: Sequence[Cells]) -> tuple[Estimate, float]:
    """Give the accuracy, at fewer effective rows where units repeat, and by what factor."""
    right, wrong = sum((own.tp for own in cells), Mass()), sum((own.fn for own in cells), Mass())
    plain = proportion(right, wrong, counts.rows.weighted)
    if not counts.rows.info.cluster_column or plain.value is None:
        return plain, 1.0
    mean = counts.accuracy()
    # Units that all do equally well leave only rounding error, which is no reason for certainty.
    if not plain.variance or mean.variance < plain.variance * 1e-9:
        return clopper_pearson(plain.value, mean.units), 1.0
    size = plain.value * (1 - plain.value) / mean.variance
    return clopper_pearson(plain.value, size), max(mean.variance / plain.variance, 1.0)


def _against_rest(tally: Tally, with_curve: bool) -> tuple[ranking.Ranking, DepthCurve | None]:
    ranked = ranking.ranking(tally)
    if not (with_curve and tally.has_both_classes):
        return ranked, None
    return ranked, curves.by_depth(tally, curves.telling_steps(tally, [ranked.ks_step], _CURVE_POINTS))


def _macro_auc(ranked: Sequence[ranking.Ranking], variance_of_sum: float) -> Estimate:
    values = [value for rank in ranked if (value := rank.metrics["auc"].value) is not None]
    if not values:
        return undefined("one_class")
    # A class whose own interval had to be widened brings that doubt to the mean.
    widened = (rank.metrics["auc"] for rank in ranked if rank.widened)
    doubt = sum((cautious(auc).variance or 0.0) - (auc.variance or 0.0) for auc in widened)
    return wald(sum(values) / len(values), (variance_of_sum + doubt) / len(values) ** 2, 0.0, 1.0)


def _with_weakest_curves(classes: list[ClassResult]) -> list[ClassResult]:
    drawable = [each for each in classes if each.curve]
    weakest = {
        each.name
        for each in sorted(drawable, key=lambda each: each.metrics["auc"].value or 0)[:_DRAWN_CLASSES]
    }
    return [each if each.name in weakest else replace(each, curve=None) for each in classes]
