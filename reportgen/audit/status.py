"""One word per question: adequate only when the whole interval is within tolerance."""

from collections.abc import Sequence

from reportgen.audit.decay import judged_by, last_run, loss, period_reference
from reportgen.audit.recent import recent, recent_shifts
from reportgen.measures import MEASURES
from reportgen.metrics.differences import cautious_difference
from reportgen.report import Estimate, Finding, Model, Report, Status
from reportgen.settings import Tolerances

FAULTS = {
    "ranking": {"ranks_backwards", "weak_ranking", "no_better_than_chance"},
    "calibration": {
        "risk_overstated",
        "risk_understated",
        "overconfident",
        "underconfident",
        "band_understated",
    },
    "stability": {
        "scores_shifted",
        "latest_period_shifted",
        "worse_than_baseline",
        "worse_than_last_run",
        "decay",
        "weak_period",
    },
}


def statuses(report: Report, model: Model, findings: Sequence[Finding]) -> dict[str, Status]:
    """Leave out any question that the input cannot answer."""
    faults = {finding.code for finding in findings if finding.model == model.name and _is_fault(finding)}
    sound = {
        "ranking": _ranks(report, model),
        "calibration": _calibrated(report, model),
        "stability": _stable(report, model),
    }
    return {
        question: "inadequate" if faults & FAULTS[question] else "adequate" if within else "inconclusive"
        for question, within in sound.items()
        if within is not None
    }


def _is_fault(finding: Finding) -> bool:
    # An interval that holds both chance and a good AUC shows too few rows, not a bad model.
    return finding.severity == "severe" or (
        finding.severity == "warning" and finding.code != "no_better_than_chance"
    )


def _ranks(report: Report, model: Model) -> bool | None:
    if model.value("auc") is None:
        return None
    return round(model.metrics["auc"].low or 0.0, 12) >= report.tolerances.min_auc


def _calibrated(report: Report, model: Model) -> bool | None:
    if model.calibration is None:
        return None
    limits, stretch = report.tolerances, model.design_effect**0.5

    def within(estimate: Estimate) -> bool:
        if estimate.value is None or estimate.low is None or estimate.high is None:
            return False
        ends = (estimate.value + (end - estimate.value) * stretch for end in (estimate.low, estimate.high))
        return all(limits.calibration_low <= end <= limits.calibration_high for end in ends)

    return within(model.metrics["observed_expected"]) and within(model.metrics["calibration_slope"])


def _stable(report: Report, model: Model) -> bool | None:
    measure = judged_by(report, model)
    dated = report.dated_periods(model.name)
    shifts = [each.shift for each in (model.baseline, *recent_shifts(dated)) if each and each.shift]
    earlier = (model.baseline.metrics if model.baseline else {}, last_run(report, model))
    pairs = [(model.metrics[measure], then[measure]) for then in earlier if measure in then]
    reference, held = period_reference(report, model)
    if reference and held:
        pairs.append((recent(held)[0].metrics[measure], reference))
    pairs = [(now, then) for now, then in pairs if None not in (now.value, then.value)]
    if not shifts and not pairs:
        return None
    # Where outcomes stopped early, steady scores alone do not show that the model held up.
    unknown = bool(model.rows and dated and not pairs)
    unmoved = all(shift.verdict == "stable" for shift in shifts)
    return (
        not unknown
        and unmoved
        and all(_held_up(measure, now, then, report.tolerances) for now, then in pairs)
    )


def _held_up(measure: str, now: Estimate, before: Estimate, limits: Tolerances) -> bool:
    change = cautious_difference(now, before).estimate
    worst = change.high if MEASURES[measure].better == "lower" else change.low
    if worst is None or before.value is None:
        return False
    return loss(measure, before.value + worst, before.value, limits.auc_drop, limits) < 1
