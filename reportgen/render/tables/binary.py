"""The tables of a two-class report."""

from msgspec.structs import asdict

from reportgen.i18n import N_, _
from reportgen.render.numbers import count
from reportgen.render.table import Column, Table, measure_column, model_column
from reportgen.render.tables.summary import decision_rule, side_by_side
from reportgen.render.words.terms import listed, prose
from reportgen.report import Band, Candidate, Model, Report

_AT_THRESHOLD = (
    *("accuracy", "error_rate", "balanced_accuracy", "recall", "fnr", "specificity", "fpr"),
    *("precision", "fdr", "npv", "false_omission_rate", "f1", "f0_5", "f2", "f_beta", "kappa", "mcc"),
    *("prevalence", "detection_rate", "detection_prevalence", "nir", "nir_p", "mcnemar_p", "cost"),
)
_CALIBRATION = (
    *("observed_expected", "calibration_slope", "calibration_intercept", "brier", "log_loss", "ece"),
    *("spiegelhalter_z", "spiegelhalter_p", "hosmer_lemeshow", "hosmer_lemeshow_p", "jeffreys_p"),
)
_RULES = {"ks": N_("Best KS"), "f1": N_("Best F1"), "f_beta": N_("Best F-beta"), "cost": N_("Least cost")}


def at_threshold(report: Report) -> Table:
    models = [model for model in report.models if model.confusion] or report.models
    return side_by_side(report, _("Measures at the threshold"), _AT_THRESHOLD, models)


def confusion(report: Report) -> Table:
    cells = {
        "tp": _("True positives"),
        "fp": _("False positives"),
        "fn": _("False negatives"),
        "tn": _("True negatives"),
    }
    columns = [
        model_column(),
        Column("rule", _("Flagged")),
        *(Column(*cell, "count") for cell in cells.items()),
    ]
    records = [
        {"model": model.name, "rule": decision_rule(model), **model.confusion}
        for model in report.models
        if model.confusion
    ]
    return Table(_("Confusion matrices"), columns, records)


def _score_range(band: Band) -> str:
    return band.first if band.first == band.last else _("{first} to {last}", first=band.first, last=band.last)


def bands(report: Report, model: Model) -> Table:
    columns = [
        Column("band", _("Band"), "count"),
        Column("scores", _("Scores")),
        Column("rows", _("Weight") if report.weighted else _("Rows"), "count"),
        Column("positives", _("Events"), "count"),
        Column("rate", _("Event rate"), "percent"),
        Column("depth", _("Depth"), "percent"),
        Column("gain", _("Gain"), "percent"),
        Column("lift", _("Lift"), "times"),
        Column("response", _("Response"), "percent"),
        Column("band_ks", _("KS"), "decimal"),
    ]
    records = [
        {"band": number, "scores": _score_range(band), "band_ks": band.ks, **asdict(band)}
        for number, band in enumerate(model.bands, 1)
    ]
    return Table(_("Score bands"), columns, records, model=model.name)


def calibration(report: Report) -> Table:
    models = [model for model in report.models if model.calibration]
    remarks = []
    if certain := [model.name for model in models if model.calibration and model.calibration.certain_rows]:
        rows = listed(
            [
                count(model.calibration.certain_rows)
                for model in models
                if model.calibration and model.name in certain
            ]
        )
        remarks.append(
            _(
                "The slope and intercept leave out rows scored exactly 0 or 1: {rows} for {models}.",
                rows=rows,
                models=listed(certain),
            )
        )
    if skipped := [model.name for model in report.models if not model.calibration]:
        remarks.append(_("Skipped for {models}, whose output is not a probability.", models=listed(skipped)))
    return side_by_side(
        report, _("Calibration measures"), _CALIBRATION, models or report.models, prose(remarks)
    )


def calibration_bands(model: Model) -> Table:
    assert model.calibration is not None
    columns = [
        Column("band", _("Band"), "count"),
        Column("predicted", _("Predicted"), "percent"),
        Column("observed", _("Observed"), "percent"),
        Column("jeffreys_p", _("Jeffreys p"), "p"),
    ]
    records = [{"band": number, **asdict(band)} for number, band in enumerate(model.calibration.bands, 1)]
    tested = any(band.jeffreys_p is not None for band in model.calibration.bands)
    return Table(_("Calibration by band"), columns if tested else columns[:-1], records, model=model.name)


def _rule_name(option: Candidate) -> str:
    if option.rule == "number":
        return _("Default") if option.origin == "default" else _("Given")
    return (
        _(_RULES[option.rule])
        if option.rule in _RULES
        else _("Top {share}", share=option.rule.removeprefix("top:"))
    )


def candidates(report: Report) -> Table:
    options = [(model, option) for model in report.models if model.rows for option in model.candidates]
    keys = [
        key
        for key in ("detection_prevalence", "recall", "precision", "fpr", "accuracy", "f1", "f_beta", "cost")
        if options and key in options[0][1].metrics
    ]
    columns = [
        model_column(),
        Column("rule", _("Rule")),
        Column("cutoff", _("Cutoff")),
        *map(measure_column, keys),
    ]
    records = [
        {
            "model": model.name,
            "rule": _rule_name(option),
            "rule_note": _("in use") if option.in_use else "",
            "cutoff": option.printed,
            **option.metrics,
        }
        for model, option in options
    ]
    origins = {option.origin for _model, option in options}
    remarks = [
        _("Cutoffs chosen on these same rows flatter the model a little.") if "these_rows" in origins else "",
        _("Rules were fitted on the baseline where it allowed, and applied to the current rows.")
        if "baseline" in origins
        else "",
    ]
    if "cost" in keys:
        fp, fn = (f"{report.provenance.settings.get(key, 1):,g}" for key in ("cost-fp", "cost-fn"))
        remarks.append(_("A false alarm costs {fp}, and a miss {fn}.", fp=fp, fn=fn))
    return Table(_("Candidate thresholds"), columns, records, prose(remarks))
