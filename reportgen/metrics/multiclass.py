"""Measures over several classes, from each one's matrix against the rest."""

from collections.abc import Sequence

import numpy as np

from reportgen.count.tally import Cells
from reportgen.metrics.curves import amount
from reportgen.metrics.intervals import ratio
from reportgen.metrics.rates import agreement, f_terms, proportions
from reportgen.report import Estimate, Metrics, Mistake
from reportgen.sample import Floats

_MISTAKES = 5


def of_class(cells: Cells, weighted: bool) -> Metrics:
    f1 = ratio(*f_terms(cells.tp.weight, cells.fp.weight, cells.fn.weight), "no_positives")
    return proportions(cells, weighted, ("precision", "recall", "specificity")) | {"f1": f1}


def averages(classes: Sequence[Cells], weighted: bool) -> Metrics:
    """Average over the classes that are true or predicted somewhere; an undefined term counts as 0."""
    weights = np.array([[cell.weight for cell in cells[:3]] for cells in classes])
    tp, fp, fn = weights[weights.any(axis=1)].T
    metrics = {}
    for key, (top, bottom) in {
        "precision": (tp, tp + fp),
        "recall": (tp, tp + fn),
        "f1": f_terms(tp, fp, fn),
    }.items():
        terms = np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
        metrics[f"macro_{key}"] = Estimate(float(terms.mean()))
        metrics[f"micro_{key}"] = Estimate(float(top.sum() / bottom.sum()))
        metrics[f"weighted_{key}"] = Estimate(float(np.average(terms, weights=tp + fn)))
    precision, recall = (metrics[key].value or 0.0 for key in ("macro_precision", "macro_recall"))
    metrics["macro_f1_harmonic"] = Estimate(2 * precision * recall / (precision + recall) if recall else 0.0)
    return metrics | agreement(tp.tolist(), (tp + fn).tolist(), (tp + fp).tolist(), weighted)


def commonest_mistakes(table: Floats, classes: Sequence[str]) -> list[Mistake]:
    wrong = table * (1 - np.eye(len(table)))
    cells = (divmod(int(cell), len(table)) for cell in (-wrong).argsort(axis=None, kind="stable")[:_MISTAKES])
    return [
        Mistake(
            classes[actual],
            classes[chosen],
            amount(rows),
            rows / float(wrong.sum()),
            rows / float(table[actual].sum()),
        )
        for actual, chosen in cells
        if (rows := float(wrong[actual, chosen]))
    ]
