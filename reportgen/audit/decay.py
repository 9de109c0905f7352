"""Findings about where and when a model does worse: in a segment, since the baseline, over time."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from reportgen.measures import MEASURES
from reportgen.metrics.differences import cautious_p, pooled
from reportgen.metrics.intervals import ALPHA, holm
from reportgen.report import Estimate, Finding, Model, Report, Severity, Shift, Slice
from reportgen.settings import Tolerances


def loss(measure: str, value: float, reference: float, tolerance: float, limits: Tolerances) -> float:
    """Say how many times the tolerated loss a value has lost. An error's tolerance is a ratio."""
    allowed = reference * (limits.error_ratio - 1) if measure == "mae" else tolerance
    return round(MEASURES[measure].gain(reference - value) / max(allowed, 1e-300), 9)


def _testable(parts: Sequence[Slice], measure: str) -> list[Slice]:
    return [part for part in parts if part.metrics[measure].low is not None]


def _average(parts: Sequence[Slice], measure: str) -> Estimate:
    """Average the groups' own figures. Pooling their rows would also credit the gaps between groups."""

    def size(part: Slice) -> float:
        if measure == "auc" and part.positives:
            return part.positives * (1 - part.positives / part.rows)
        return part.rows

    return pooled([part.metrics[measure] for part in parts], [size(part) for part in parts])


def _worse(
    suspects: Sequence[tuple[Slice, Estimate]], report: Report, tolerance: float
) -> Iterator[tuple[Slice, dict[str, object]]]:
    """Keep the slices that are clearly and materially worse than their reference."""
    measure = report.headline
    adjusted = holm([cautious_p(part.metrics[measure], reference) for part, reference in suspects])
    for (part, reference), p in zip(suspects, adjusted, strict=True):
        value, usual = part.metrics[measure].value or 0.0, reference.value or 0.0
        if p < ALPHA and loss(measure, value, usual, tolerance, report.tolerances) >= 1:
            yield part, {"measure": measure, "group": part.value, "value": value, "reference": usual, "p": p}


def segment_findings(report: Report, model: Model) -> Iterator[Finding]:
    suspects = []
    for _, column in groupby(
        _testable(report.segments(model.name), report.headline), lambda part: part.column
    ):
        if len(parts := list(column)) > 1:
            suspects += [
                (part, _average([*parts[:at], *parts[at + 1 :]], report.headline))
                for at, part in enumerate(parts)
            ]
    for part, values in _worse(suspects, report, report.tolerances.segment_gap):
        subject = f"{part.column}={part.value}"
        yield Finding("weak_segment", "warning", model.name, subject, {"column": part.column, **values})


def _drop_severity(measure: str, value: float, reference: float, limits: Tolerances) -> Severity:
    severe = measure != "mae" and loss(measure, value, reference, limits.auc_drop_severe, limits) >= 1
    return "severe" if severe else "warning"


def _moved(code: str, model: Model, index: Estimate, shift: Shift | None, **values: str) -> Iterator[Finding]:
    if shift and shift.verdict in ("moderate", "shifted"):
        severity: Severity = "warning" if shift.verdict == "shifted" else "note"
        yield Finding(code, severity, model.name, None, {"psi": index.value, "noise": shift.noise, **values})


def baseline_findings(report: Report, model: Model) -> Iterator[Finding]:
    if model.baseline is None:
        return
    yield from _moved("scores_shifted", model, model.metrics["psi"], model.baseline.shift)
    measure, limits = report.headline, report.tolerances
    now, before = model.metrics[measure], model.baseline.metrics[measure]
    if now.value is None or before.value is None or now.low is None or before.low is None:
        return
    p = cautious_p(now, before) if now.variance is None or model.widened else model.baseline.change_p
    if p is not None and p < ALPHA and loss(measure, now.value, before.value, limits.auc_drop, limits) >= 1:
        values = {"measure": measure, "value": now.value, "reference": before.value, "p": p}
        yield Finding(
            "worse_than_baseline",
            _drop_severity(measure, now.value, before.value, limits),
            model.name,
            None,
            values,
        )


def period_reference(report: Report, model: Model) -> tuple[Estimate | None, list[Slice]]:
    """Give what periods are held against, the baseline or else their own first third, and those held."""
    periods = _testable([part for part in report.periods(model.name) if part.value], report.headline)
    if model.baseline and model.baseline.metrics[report.headline].low is not None:
        return model.baseline.metrics[report.headline], periods
    if len(periods) < 2:
        return None, []
    early = max(1, len(periods) // 3)
    return _average(periods[:early], report.headline), periods[early:]


def period_findings(report: Report, model: Model) -> Iterator[Finding]:
    dated = [part for part in report.periods(model.name) if part.value]
    if not dated:
        return
    yield from _moved(
        "latest_period_shifted", model, dated[-1].metrics["psi"], dated[-1].shift, group=dated[-1].value
    )
    if immature := [part.value for part in dated if part.immature]:
        yield Finding("immature_periods", "note", model.name, None, {"periods": immature})
    reference, held = period_reference(report, model)
    if reference is None:
        return
    worse = list(_worse([(part, reference) for part in held], report, report.tolerances.auc_drop))
    if worse:
        part, values = worse[-1]
        values["periods"] = len(worse)
        if part is held[-1]:
            value = part.metrics[report.headline].value or 0.0
            severity = _drop_severity(report.headline, value, reference.value or 0.0, report.tolerances)
            yield Finding("decay", severity, model.name, None, values)
        else:
            yield Finding("weak_period", "warning", model.name, None, values)
