"""What a reader should know about each model. A finding's code never changes."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from reportgen.audit.calibration import calibration_findings
from reportgen.audit.decay import baseline_findings, period_findings, segment_findings
from reportgen.audit.status import statuses
from reportgen.measures import SMALL
from reportgen.metrics.bands import FEW_SCORES
from reportgen.report import Finding, Model, Report, Severity
from reportgen.settings import Tolerances

_ORDER = ("severe", "warning", "note")
_RARE = 0.2
_LITTLE = 0.1
_LARGE_TIE = 0.2
_LARGE_BIAS = 0.25


def with_findings(report: Report, baseline_names: Sequence[str]) -> Report:
    findings = [finding for model in report.models for finding in _of_model(report, model)]
    return judged(report, findings + _unmatched(report, baseline_names))


def judged(report: Report, findings: Sequence[Finding]) -> Report:
    """Give the report these findings, gravest first, and the statuses that follow from them."""
    findings = sorted(findings, key=lambda finding: _ORDER.index(finding.severity))
    models = [replace(model, status=statuses(report, model, findings)) for model in report.models]
    return replace(report, findings=findings, models=models)


def _of_model(report: Report, model: Model) -> Iterator[Finding]:
    if model.rows:
        yield from _ranking(model, report.tolerances)
        yield from _decisions(model)
        yield from _sample_size(report, model)
        yield from _scores(model)
        yield from _classes(model)
        yield from _errors(model)
        yield from calibration_findings(model, report.tolerances)
    yield from segment_findings(report, model)
    yield from baseline_findings(report, model)
    yield from period_findings(report, model)


def _finding(
    code: str, severity: Severity, model: Model, subject: str | None = None, **values: Any
) -> Finding:
    return Finding(code, severity, model.name, subject, values)


def _ranking(model: Model, limits: Tolerances) -> Iterator[Finding]:
    auc = model.metrics.get("auc")
    if auc is None or auc.value is None or (low := auc.low) is None or (high := auc.high) is None:
        return
    values: dict[str, Any] = {"auc": auc.value, "low": low, "high": high}
    if model.grades.auc == "inverted":
        yield _finding("ranks_backwards", "severe" if high < 0.5 else "note", model, **values)
    if low <= 0.5 <= high:
        hopeless = high < limits.min_auc or (model.scores is not None and model.scores.distinct == 1)
        yield _finding("no_better_than_chance", "severe" if hopeless else "warning", model, **values)
    elif low > 0.5 and high < limits.min_auc:
        yield _finding("weak_ranking", "warning", model, **values)
    if round(auc.value, 12) > limits.suspicious_auc:
        yield _finding("suspiciously_good", "warning", model, **values)


def _decisions(model: Model) -> Iterator[Finding]:
    accuracy, majority, recall = (model.value(key) for key in ("accuracy", "nir", "recall"))
    if accuracy is None or majority is None or majority == 1:
        return
    used = model.candidate_in_use
    better = next((option.printed for option in model.candidates if option.rule == "ks"), None)
    values: dict[str, Any] = {"threshold": used and used.printed, "suggested": better}
    # With rare events 0.5 is a poor threshold for a sound model, and a fitted one trades accuracy on purpose.
    default = used is not None and used.origin == "default"
    left_at_half = default and (model.value("prevalence") or 0) < _RARE
    severity: Severity = "note" if left_at_half or (used and used.rule != "number") else "warning"
    if model.value("detection_prevalence") == 0:
        yield _finding("nothing_flagged", severity, model, **values)
    elif left_at_half and recall is not None and recall < _LITTLE:
        yield _finding("flags_little", "note", model, recall=recall, **values)
    if round(accuracy - majority, 12) <= 0:
        # Nobody chose 0.5, so it does not count against scores that clearly rank.
        severity = "note" if default and (model.metrics["auc"].low or 0) > 0.5 else severity
        yield _finding("no_better_than_majority", severity, model, accuracy=accuracy, majority=majority)


def _sample_size(report: Report, model: Model) -> Iterator[Finding]:
    if model.positives is not None:
        sizes = list(zip(report.target.classes, (model.rows - model.positives, model.positives), strict=True))
    else:
        sizes = [(each.name, each.rows) for each in model.classes]
    present = [(name, rows) for name, rows in reversed(sizes) if rows]
    if len(present) == 1:
        yield _finding("one_class", "severe", model, label=present[0][0])
    elif few := [(name, rows) for name, rows in present if rows < report.tolerances.few_events]:
        name, rows = min(few, key=lambda size: size[1])
        yield _finding("few_events", "warning" if rows < SMALL else "note", model, label=name, rows=rows)


def _scores(model: Model) -> Iterator[Finding]:
    scores = model.scores
    if scores is None or scores.levels:
        return
    if scores.only_zero_and_one:
        yield _finding("scores_are_classes", "warning", model)
    elif scores.largest_tie >= _LARGE_TIE or scores.distinct <= min(FEW_SCORES, model.rows / 2):
        yield _finding("heavy_ties", "note", model, distinct=scores.distinct, largest=scores.largest_tie)


def _classes(model: Model) -> Iterator[Finding]:
    if model.unnormalised:
        yield _finding("probabilities_do_not_sum", "warning", model, share=model.unnormalised)
    for each in model.classes:
        if not each.rows:
            yield _finding("class_never_occurs", "note", model, each.name, predicted=each.predicted)
        elif not each.predicted:
            yield _finding("class_never_predicted", "warning", model, each.name, rows=each.rows)


def _errors(model: Model) -> Iterator[Finding]:
    r2, bias, mae = model.value("r2"), model.metrics.get("bias"), model.value("mae")
    if r2 is not None and round(r2, 12) <= 0:
        yield _finding("no_better_than_mean", "severe", model, r2=r2)
    if bias is None or bias.value is None or bias.low is None or bias.high is None or mae is None:
        return
    if not bias.low <= 0 <= bias.high and abs(bias.value) >= mae * _LARGE_BIAS:
        yield _finding("biased", "warning", model, bias=bias.value, low=bias.low, high=bias.high)


def _unmatched(report: Report, baseline_names: Sequence[str]) -> list[Finding]:
    if not baseline_names:
        return []
    matched = {model.baseline.name for model in report.models if model.baseline}
    return [
        *(_finding("not_in_baseline", "warning", model) for model in report.models if not model.baseline),
        *(Finding("only_in_baseline", "note", name) for name in baseline_names if name not in matched),
    ]
