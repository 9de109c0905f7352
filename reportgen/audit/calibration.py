"""Findings about probabilities: each must be significant among all the tests made, and large."""

from collections.abc import Iterator
from math import log, sqrt

from scipy import special

from reportgen.metrics.intervals import ALPHA, Z, holm, two_sided
from reportgen.report import Finding, Model
from reportgen.settings import Tolerances


def calibration_findings(model: Model, limits: Tolerances) -> Iterator[Finding]:
    if model.calibration is None or model.scores is None or model.scores.only_zero_and_one:
        return
    suspects = [*_overall(model, limits), *_bands(model, limits)]
    # These intervals take no account of repeated units, so the AUC's design effect stands in for theirs.
    adjusted = holm([two_sided(z / sqrt(model.design_effect)) for z, _ in suspects])
    found = [finding for (_, finding), p in zip(suspects, adjusted, strict=True) if finding and p < ALPHA]
    overall = [finding for finding in found if finding.code != "band_understated"]
    # A band adds nothing when the whole curve is already known to be off.
    yield from (
        overall
        or sorted(found, key=lambda finding: finding.values["predicted"] - finding.values["observed"])[:1]
    )


def _overall(model: Model, limits: Tolerances) -> Iterator[tuple[float, Finding | None]]:
    ratio, slope = model.metrics["observed_expected"], model.metrics["calibration_slope"]
    for estimate, below, above in (
        (ratio, "risk_overstated", "risk_understated"),
        (slope, "overconfident", "underconfident"),
    ):
        value, low, high = estimate.value, estimate.low, estimate.high
        if value is None or low is None or high is None or high == value:
            continue
        if estimate is slope:
            z = Z * (value - 1) / (high - value)
        elif value:
            z = Z * log(value) / log(high / value)
        else:
            # With no events the upper limit is -ln(α/2) over those expected, and e^-expected is the p-value.
            z = float(special.ndtri_exp(log(ALPHA / 2) / high))
            z = min(z, 0.0)
        values = {"value": value, "low": low, "high": high}
        finding = Finding(below if value < 1 else above, "warning", model.name, None, values)
        yield z, None if limits.calibration_low <= value <= limits.calibration_high else finding


def _bands(model: Model, limits: Tolerances) -> Iterator[tuple[float, Finding | None]]:
    assert model.calibration is not None
    for number, band in enumerate(model.calibration.bands, 1):
        if band.jeffreys_p is None or band.observed.value is None:
            continue
        values = {"band": number, "predicted": band.predicted, "observed": band.observed.value}
        # One stray event in a band that expects almost none is significant, but not yet a pattern.
        excess = (band.observed.value - band.predicted) * band.rows
        material = band.observed.value > band.predicted * limits.calibration_high and excess >= 5
        finding = Finding("band_understated", "warning", model.name, None, values) if material else None
        yield float(special.ndtri(min(band.jeffreys_p, 0.5))), finding
