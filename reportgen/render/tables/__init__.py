"""A Report as tables. Every output, and the API, uses these."""

from collections.abc import Iterator

from reportgen.render.table import Table
from reportgen.render.tables import binary, others, stability, summary
from reportgen.render.tables.summary import comparison
from reportgen.report import Report

__all__ = ["all_tables", "comparison"]


def all_tables(report: Report) -> dict[str, Table]:
    """Give every table that has rows. One model's or one column's is keyed as KIND:NAME."""
    return {key: table for key, table in _tables(report) if table.records}


def _tables(report: Report) -> Iterator[tuple[str, Table]]:
    yield "comparison", comparison(report)
    yield "gates", summary.gates(report)
    yield "findings", summary.findings(report)
    yield "tests", summary.tests(report)
    if any(model.rows for model in report.models):
        yield from _of_task(report)
    for column, parts in stability.slices_by_column(report, "segment").items():
        yield f"segments:{column}", stability.slices(report, parts)
    for parts in stability.slices_by_column(report, "period").values():
        yield "periods", stability.slices(report, parts)
    yield "baseline", stability.baseline(report)
    for model in report.models:
        if model.baseline and model.baseline.shift:
            yield f"psi:{model.name}", stability.psi_bins(model)
    if report.history:
        yield "changes", stability.since_last_run(report)
        yield "runs", stability.runs(report)


def _of_task(report: Report) -> Iterator[tuple[str, Table]]:
    if report.task == "regression":
        yield "measures", others.error_measures(report)
        yield "absolute_errors", others.error_quantiles(report, relative=False)
        yield "relative_errors", others.error_quantiles(report, relative=True)
    elif report.task == "multiclass":
        yield "measures", others.averages(report)
        for model in report.models:
            if model.confusion:
                yield f"classes:{model.name}", others.per_class(model)
                yield f"confusion:{model.name}", others.class_confusion(model)
    else:
        yield "confusion", binary.confusion(report)
        yield "measures", binary.at_threshold(report)
        yield from ((f"bands:{model.name}", binary.bands(report, model)) for model in report.models)
        if calibrated := [model for model in report.models if model.calibration]:
            yield "calibration", binary.calibration(report)
            yield from (
                (f"calibration:{model.name}", binary.calibration_bands(model)) for model in calibrated
            )
        yield "thresholds", binary.candidates(report)
