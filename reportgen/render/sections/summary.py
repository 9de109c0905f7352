"""The first page's charts, and the closing section on methods."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.i18n import _
from reportgen.render.charts import others, overview, ranking
from reportgen.render.charts.plot import HALF, Chart, pen
from reportgen.render.sections.blocks import Block, Terms, rows
from reportgen.render.table import Column, Table
from reportgen.render.words import methods as words
from reportgen.render.words.findings import finding_lines
from reportgen.report import Report

_TALLEST, _LOWEST = 335, 140


def lead_chart(report: Report) -> Chart | None:
    """Pick the one chart that says most about this kind of model."""
    if report.task == "binary":
        return ranking.roc(report)
    return others.by_class(report) if report.task == "multiclass" else others.error_quantiles(report)


def _second_chart(report: Report) -> Chart | None:
    """Set the models' intervals side by side, unless one model's would stand alone with no grade scale."""
    if len(report.models) > 1 or report.headline == "auc":
        return overview.intervals(report)
    if report.task != "regression":
        return others.by_class(report, "precision")
    return others.against_actual(report.models[0], pen(0), HALF) if report.models[0].errors else None


def charts(report: Report) -> Iterator[Block]:
    """Let the charts grow into what the text leaves of the first page."""
    lines = len(report.models) + len(report.gates) + 4 * bool(report.gates) + 2 * len(finding_lines(report))
    height: float = min(230, max(_LOWEST, _TALLEST - 14 * lines))
    pair = [chart for chart in (lead_chart(report), _second_chart(report)) if chart]
    for at, chart in enumerate(pair):
        # A chart with many rows is already as tall as it needs to be.
        if chart.plot.size[1] <= max(height, HALF[1]):
            pair[at] = replace(chart, plot=chart.plot._replace(size=(HALF[0], height)))
    yield from rows(pair)


def methods(report: Report) -> Iterator[Block]:
    if any(model.grades.auc for model in report.models):
        yield from rows(_scale(title, grades) for title, grades in words.scales().items())
    yield Terms(_("Conventions"), list(words.conventions(report)))
    yield Terms(_("Provenance"), list(words.provenance(report)))


def _scale(title: str, grades: dict[str, str]) -> Table:
    columns = [Column("grade", _("Grade"), "term"), Column("range", _("Range"))]
    return Table(title, columns, [{"grade": grade, "range": text} for grade, text in grades.items()])
