"""Whether a finding that has gone was put right, rather than outgrown or no longer looked for."""

from reportgen.audit.decay import judged_by
from reportgen.audit.status import FAULTS
from reportgen.report import Finding, Model, Report

# One of these replacing another of its family is no improvement.
_FAMILIES = (
    FAULTS["ranking"],
    FAULTS["calibration"],
    {"decay", "weak_period"},
    {"nothing_flagged", "flags_little"},
    {"few_events", "one_class"},
)
# These describe one run, not a state of the model.
_PASSING = ("history_damaged", "not_in_history", "only_in_history", "worse_than_last_run")


def is_resolved(finding: Finding, report: Report) -> bool:
    family = next((codes for codes in _FAMILIES if finding.code in codes), set())
    if finding.code in _PASSING or any(
        each.model == finding.model and each.code in family for each in report.findings
    ):
        return False
    model = next((model for model in report.models if model.name == finding.model), None)
    return model is None or _was_looked_for(finding, report, model)


def _was_looked_for(finding: Finding, report: Report, model: Model) -> bool:
    measure, periods = judged_by(report, model), report.periods(model.name)
    match finding.code:
        case "scores_shifted" | "not_in_baseline":
            return model.baseline is not None
        case "worse_than_baseline":
            return model.value(f"{measure}_change") is not None
        case "latest_period_shifted" | "immature_periods":
            return bool(periods)
        case "decay" | "weak_period":
            return any(part.metrics[measure].value is not None for part in periods)
        case "weak_segment":
            judged = (part for part in report.segments(model.name) if part.metrics[measure].value is not None)
            return any(part.subject == finding.subject for part in judged)
    return bool(model.rows) and all(
        question in model.status for question in FAULTS if finding.code in FAULTS[question]
    )
