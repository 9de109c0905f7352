"""Findings about where and when a model does worse: in a segment, since the baseline, over time."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportgen.audit.recent import recent, recent_shifts
from reportgen.measures import MEASURES
from reportgen.metrics.differences import cautious_difference, pooled, pooled_others
from reportgen.metrics.intervals import ALPHA, holm
from reportgen.metrics.stability import shift_p
from reportgen.report import Estimate, Finding, Metrics, Model, Report, Severity, Shift, Slice
from reportgen.settings import Tolerances


def loss(measure: str, value: float, reference: float, tolerance: float, limits: Tolerances) -> float:
    """Say how many times the tolerated loss a value has lost. An error's tolerance is a ratio."""
    allowed = reference * (limits.error_ratio - 1) if measure == "mae" else tolerance
    return round(MEASURES[measure].gain(reference - value) / max(allowed, 1e-300), 9)


def judged_by(report: Report, model: Model) -> str:
    """Name the measure that a model is followed by. Scored and unscored models can share a report."""
    if report.task != "binary":
        return report.headline
    return "auc" if model.scores else "accuracy"


def _testable(parts: Sequence[Slice], measure: str) -> list[Slice]:
    return [part for part in parts if part.metrics[measure].low is not None]


def _sized(parts: Sequence[Slice], measure: str) -> tuple[list[Estimate], list[float]]:
    """List the groups' own figures for averaging. Pooling their rows would also credit the gaps between."""

    def size(part: Slice) -> float:
        if measure == "auc" and part.positives:
            return part.positives * (1 - part.positives / part.rows)
        return part.rows

    return [part.metrics[measure] for part in parts], [size(part) for part in parts]


def _worse(
    suspects: Sequence[tuple[Slice, Estimate]], measure: str, tolerance: float, limits: Tolerances
) -> Iterator[tuple[Slice, dict[str, object]]]:
    """Keep the slices that are clearly and materially worse than their reference."""
    adjusted = holm([_p(part.metrics[measure], reference) for part, reference in suspects])
    for (part, reference), p in zip(suspects, adjusted, strict=True):
        value, usual = part.metrics[measure].value or 0.0, reference.value or 0.0
        if p < ALPHA and loss(measure, value, usual, tolerance, limits) >= 1:
            yield part, {"measure": measure, "group": part.value, "value": value, "reference": usual, "p": p}


def _p(first: Estimate, second: Estimate) -> float:
    p = cautious_difference(first, second).p
    return 1.0 if p is None else p


def segment_findings(report: Report, model: Model) -> Iterator[Finding]:
    measure, limits = judged_by(report, model), report.tolerances
    suspects: list[tuple[Slice, Estimate]] = []
    for _, column in groupby(_testable(report.segments(model.name), measure), lambda part: part.column):
        if len(parts := list(column)) > 1:
            suspects += zip(parts, pooled_others(*_sized(parts, measure)), strict=True)
    for part, values in _worse(suspects, measure, limits.segment_gap, limits):
        yield Finding("weak_segment", "warning", model.name, part.subject, {"column": part.column, **values})


def _drop_severity(measure: str, value: float, reference: float, limits: Tolerances) -> Severity:
    severe = measure != "mae" and loss(measure, value, reference, limits.auc_drop_severe, limits) >= 1
    return "severe" if severe else "warning"


def _moved(
    code: str, model: Model, index: Estimate, shifts: Sequence[Shift | None], **values: str
) -> Iterator[Finding]:
    """Report the last of some shifts, if it is material and stands out among that many."""
    if not (last := shifts[-1]) or last.verdict not in ("moderate", "shifted"):
        return
    if holm([shift_p(shift, model.design_effect) for shift in shifts if shift])[-1] < ALPHA:
        severity: Severity = "warning" if last.verdict == "shifted" else "note"
        yield Finding(code, severity, model.name, None, {"psi": index.value, "noise": last.noise, **values})


def _drop(code: str, report: Report, model: Model, before: Metrics) -> Iterator[Finding]:
    measure, limits = judged_by(report, model), report.tolerances
    now, then = model.metrics[measure], before.get(measure, Estimate(None))
    if now.value is None or then.value is None or (p := _p(now, then)) >= ALPHA:
        return
    if loss(measure, now.value, then.value, limits.auc_drop, limits) >= 1:
        values = {"measure": measure, "value": now.value, "reference": then.value, "p": p}
        yield Finding(code, _drop_severity(measure, now.value, then.value, limits), model.name, None, values)


def last_run(report: Report, model: Model) -> Metrics:
    """Give the model's figures in the latest earlier run that had outcomes."""
    results = [
        past for past in (report.history.results if report.history else []) if past.model == model.name
    ]
    return next((past.metrics for past in reversed(results[:-1]) if past.rows), {})


def history_findings(report: Report, model: Model) -> Iterator[Finding]:
    yield from _drop("worse_than_last_run", report, model, last_run(report, model))


def baseline_findings(report: Report, model: Model) -> Iterator[Finding]:
    if model.baseline is None:
        return
    yield from _moved("scores_shifted", model, model.metrics["psi"], [model.baseline.shift])
    yield from _drop("worse_than_baseline", report, model, model.baseline.metrics)


def period_reference(report: Report, model: Model) -> tuple[Estimate | None, list[Slice]]:
    """Give what periods are held against, the baseline or else their own first third, and those held."""
    measure = judged_by(report, model)
    periods = _testable(report.dated_periods(model.name), measure)
    if model.baseline and model.baseline.metrics[measure].low is not None:
        return model.baseline.metrics[measure], periods
    if len(periods) < 2:
        return None, []
    early = max(1, len(periods) // 3)
    return pooled(*_sized(periods[:early], measure)), periods[early:]


def period_findings(report: Report, model: Model) -> Iterator[Finding]:
    dated = report.dated_periods(model.name)
    if not dated:
        return
    for latest in recent_shifts(dated)[::-1]:
        shifts = [*(part.shift for part in dated if part is not latest), latest.shift]
        if moved := list(
            _moved("latest_period_shifted", model, latest.metrics["psi"], shifts, group=latest.value)
        ):
            yield from moved
            break
    if immature := [part.value for part in dated if part.immature]:
        yield Finding("immature_periods", "note", model.name, None, {"periods": immature})
    reference, held = period_reference(report, model)
    if reference is None:
        return
    measure, limits = judged_by(report, model), report.tolerances
    if worse := list(_worse([(part, reference) for part in held], measure, limits.auc_drop, limits)):
        part, values = worse[-1]
        values["periods"] = len(worse)
        if part in recent(held):
            value = part.metrics[measure].value or 0.0
            severity = _drop_severity(measure, value, reference.value or 0.0, limits)
            yield Finding("decay", severity, model.name, None, values)
        else:
            yield Finding("weak_period", "warning", model.name, None, values)
