"""The tables for several classes and for numeric predictions."""

from reportgen.i18n import _
from reportgen.render.table import Column, Table, measure_column, model_column
from reportgen.render.tables.summary import side_by_side
from reportgen.report import Model, Report

_AVERAGES = (
    *("accuracy", "nir", "macro_precision", "macro_recall", "macro_f1", "macro_f1_harmonic"),
    *("micro_precision", "micro_recall", "micro_f1", "weighted_precision", "weighted_recall", "weighted_f1"),
    *("kappa", "mcc", "log_loss", "auc"),
)


def averages(report: Report) -> Table:
    gaps = any(
        each.metrics[key].value is None and (each.rows or each.predicted)
        for model in report.models
        for each in model.classes
        for key in ("precision", "recall")
    )
    remark = _("In the averages, a class's undefined precision or recall counts as 0.") if gaps else ""
    return side_by_side(report, _("Measures over all classes"), _AVERAGES, report.models, remark)


def per_class(model: Model) -> Table:
    columns = [
        Column("class", _("Class")),
        Column("rows", _("Rows"), "count"),
        Column("predicted", _("Predicted"), "count"),
        *map(measure_column, ("precision", "recall", "f1")),
    ]
    if any(each.grades.auc for each in model.classes):
        columns += [measure_column("auc", interval=True), Column("auc_grade", _("Grade"), "term")]
        columns += [measure_column("ks"), Column("ks_grade", _("Grade"), "term")]
    records = [
        {"class": each.name, "rows": each.rows, "predicted": each.predicted, **each.metrics}
        | {
            "auc_grade": each.grades.auc,
            "ks_grade": each.grades.ks,
            "class_note": _("few rows") if each.grades.provisional else "",
        }
        for each in model.classes
    ]
    return Table(_("Each class against the rest"), columns, records, model=model.name)


def class_confusion(model: Model) -> Table:
    assert model.confusion is not None
    classes = model.confusion["classes"]
    columns = [
        Column("actual", _("Actual")),
        *(Column(f"{name} (predicted)", name, "count") for name in classes),
    ]
    keys = [column.key for column in columns]
    records = [
        dict(zip(keys, [name, *row], strict=True))
        for name, row in zip(classes, model.confusion["counts"], strict=True)
    ]
    return Table(_("Confusion matrix"), columns, records, model=model.name)


def error_measures(report: Report) -> Table:
    keys = ("mae", "mse", "rmse", "msle", "nmse", "r2", "mape", "bias")
    return side_by_side(report, _("Error measures"), keys, report.models)


def error_quantiles(report: Report, *, relative: bool) -> Table:
    spreads = {model.name: model.errors for model in report.models if model.errors}
    shares = next((errors.quantiles for errors in spreads.values()), [])
    titles = {0.5: _("Median"), 1.0: _("Largest")}
    columns = [
        Column(f"q{share * 100:g}", titles.get(share, f"{share:.0%}"), "percent" if relative else "number")
        for share in shares
    ]
    records = [
        {"model": name} | {column.key: value for column, value in zip(columns, values, strict=True)}
        for name, errors in spreads.items()
        if (values := errors.relative if relative else errors.absolute)
    ]
    title = _("Quantiles of the relative error") if relative else _("Quantiles of the absolute error")
    remark = "" if relative else _("Each column is the error that this share of rows stays within.")
    return Table(title, [model_column(), *columns], records, remark)
