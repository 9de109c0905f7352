"""The measures of a confusion matrix."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from math import copysign, sqrt
from typing import Any, NamedTuple

from scipy import special

from reportgen.count.tally import Cells, Mass
from reportgen.metrics.intervals import mcnemar_z, proportion, ratio, two_sided, undefined
from reportgen.report import Estimate, Metrics

TP, FP, FN, TN = range(4)

# The cells counted, the rest of the denominator, and why that can be empty.
PROPORTIONS = {
    "accuracy": ((TP, TN), (FP, FN), "no_labels"),
    "error_rate": ((FP, FN), (TP, TN), "no_labels"),
    "precision": ((TP,), (FP,), "nothing_flagged"),
    "fdr": ((FP,), (TP,), "nothing_flagged"),
    "npv": ((TN,), (FN,), "all_flagged"),
    "false_omission_rate": ((FN,), (TN,), "all_flagged"),
    "recall": ((TP,), (FN,), "no_positives"),
    "fnr": ((FN,), (TP,), "no_positives"),
    "specificity": ((TN,), (FP,), "no_negatives"),
    "fpr": ((FP,), (TN,), "no_negatives"),
    "prevalence": ((TP, FN), (FP, TN), "no_labels"),
    "detection_rate": ((TP,), (FP, FN, TN), "no_labels"),
    "detection_prevalence": ((TP, FP), (FN, TN), "no_labels"),
}


class Stakes(NamedTuple):
    """What the user said about the two kinds of error."""

    beta: float | None = None
    costs: tuple[float, float] | None = None
    """Of a false alarm, and of a miss."""

    @property
    def betas(self) -> dict[str, float]:
        return {"f1": 1, "f0_5": 0.5, "f2": 2} | ({"f_beta": self.beta} if self.beta else {})

    def cost(self, fp: Any, fn: Any) -> Any:
        assert self.costs is not None
        return self.costs[0] * fp + self.costs[1] * fn


def f_terms(tp: Any, fp: Any, fn: Any, beta: float = 1) -> tuple[Any, Any]:
    """Give the F score's numerator and denominator."""
    found = (1 + beta**2) * tp
    return found, found + beta**2 * fn + fp


def proportions(cells: Cells, weighted: bool, keys: Collection[str] = PROPORTIONS) -> Metrics:
    def add(positions: Sequence[int]) -> Mass:
        return sum((cells[position] for position in positions), Mass())

    return {
        key: proportion(add(yes), add(no), weighted, reason)
        for key, (yes, no, reason) in PROPORTIONS.items()
        if key in keys
    }


def at_threshold(cells: Cells, weighted: bool, stakes: Stakes) -> Metrics:
    tp, fp, fn, tn = (cell.weight for cell in cells)
    metrics = proportions(cells, weighted)
    for key, beta in stakes.betas.items():
        metrics[key] = ratio(*f_terms(tp, fp, fn, beta), "no_positives")
    metrics["balanced_accuracy"] = ratio(
        tp * (tn + fp) + tn * (tp + fn), 2 * (tp + fn) * (tn + fp), "one_class"
    )
    metrics |= agreement([tp, tn], [tp + fn, tn + fp], [tp + fp, tn + fn], weighted)
    metrics["mcnemar_p"] = undefined("weighted") if weighted else Estimate(two_sided(mcnemar_z(fp, fn)))
    if stakes.costs:
        metrics["cost"] = ratio(stakes.cost(fp, fn), tp + fp + fn + tn, "no_labels")
    return metrics


def agreement(
    right: Sequence[float], actual: Sequence[float], predicted: Sequence[float], weighted: bool
) -> Metrics:
    """Measure agreement beyond chance, from each class's correct, true and predicted weight."""
    # Fractions, because the differences of products below cancel when one class dominates.
    truths, choices = [Fraction(weight) for weight in actual], [Fraction(weight) for weight in predicted]
    hits, total = sum(map(Fraction, right)), sum(truths)
    chance = sum(truth * choice for truth, choice in zip(truths, choices, strict=True))
    spreads = [sum(side) ** 2 - sum(weight**2 for weight in side) for side in (truths, choices)]
    beyond = hits * total - chance
    mcc = undefined("one_choice" if spreads[0] else "one_class")
    if all(spreads):
        mcc = Estimate(copysign(sqrt(min(beyond**2 / spreads[0] / spreads[1], 1)), beyond))
    nir = ratio(max(actual), float(total), "no_labels")
    if weighted or nir.value is None:
        nir_p = undefined(nir.reason or "weighted")
    else:
        nir_p = Estimate(
            float(special.betainc(float(hits), float(total - hits) + 1, nir.value)) if hits else 1.0
        )
    kappa = ratio(float(beyond), float(total**2 - chance), "one_class")
    return {"kappa": kappa, "mcc": mcc, "nir": nir, "nir_p": nir_p}
