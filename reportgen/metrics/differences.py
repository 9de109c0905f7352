"""Tests of whether two figures differ."""

from collections.abc import Sequence
from math import inf, sqrt
from typing import NamedTuple

from reportgen.count.rows import Disagreement, Mean
from reportgen.metrics.intervals import Z, mcnemar_z, student, two_sided, undefined, wald
from reportgen.report import Estimate, Test


class Difference(NamedTuple):
    """First minus second. With no variance to go by, z and p are None."""

    test: Test
    estimate: Estimate
    z: float | None = None
    p: float | None = None


def _tested(test: Test, estimate: Estimate, freedom: float = inf) -> Difference:
    if estimate.value is None or not estimate.variance:
        return Difference(test, Estimate(estimate.value, reason=estimate.reason))
    z = estimate.value / sqrt(estimate.variance)
    return Difference(test, estimate, z, two_sided(z, freedom))


def independent(first: Estimate, second: Estimate, test: Test = "unpaired") -> Difference:
    return correlated(first, second, 0.0, test)


def correlated(first: Estimate, second: Estimate, covariance: float, test: Test = "delong") -> Difference:
    if first.value is None or second.value is None:
        return Difference(test, undefined(first.reason or second.reason or "no_labels"))
    if first.variance is None or second.variance is None:
        return Difference(test, Estimate(first.value - second.value))
    both = first.variance + second.variance
    # Models that rank alike leave only rounding error.
    variance = both - 2 * covariance if both - 2 * covariance > both * 1e-11 else 0.0
    return _tested(test, wald(first.value - second.value, variance))


def paired(mean: Mean) -> Difference:
    if mean.variance <= (mean.value * 1e-12) ** 2:
        mean = mean._replace(variance=0.0)
    return _tested("paired", student(mean), mean.units - 1)


def mcnemar(rows: Disagreement, simple: bool) -> Difference:
    """Compare two accuracies. McNemar's test needs a simple sample; others get the paired test."""
    by_rows = paired(rows.difference)
    if not simple:
        return by_rows
    if not rows.only_first + rows.only_second:
        return by_rows._replace(test="mcnemar")
    z = mcnemar_z(rows.only_first, rows.only_second)
    return Difference("mcnemar", by_rows.estimate, z, two_sided(z))


def pooled(estimates: Sequence[Estimate], sizes: Sequence[float]) -> Estimate:
    """Average independent groups' figures by size."""
    total = sum(sizes)
    pairs = list(zip(estimates, sizes, strict=True))
    value = sum((estimate.value or 0.0) * size for estimate, size in pairs) / total
    return wald(value, sum(_cautious_variance(estimate) * size**2 for estimate, size in pairs) / total**2)


def cautious_p(first: Estimate, second: Estimate) -> float:
    """Test two independent figures, going by an interval where it is wider than the variance implies."""
    assert first.value is not None and second.value is not None
    variance = _cautious_variance(first) + _cautious_variance(second)
    return two_sided((first.value - second.value) / sqrt(variance)) if variance else 1.0


def _cautious_variance(estimate: Estimate) -> float:
    if estimate.value is None or estimate.low is None or estimate.high is None:
        return 0.0
    reach = max(estimate.value - estimate.low, estimate.high - estimate.value)
    return max(estimate.variance or 0.0, (reach / Z) ** 2)
