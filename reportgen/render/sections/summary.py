"""The first page's charts, and the closing section on methods."""

from collections.abc import Iterator

from reportgen.i18n import _
from reportgen.render.charts import others, overview, ranking
from reportgen.render.charts.plot import Chart
from reportgen.render.sections.blocks import Block, Terms, rows
from reportgen.render.table import Column, Table
from reportgen.render.words import methods as words
from reportgen.report import Report


def lead_chart(report: Report) -> Chart | None:
    """Pick the one chart that says most about this kind of model."""
    charts = {
        "binary": ranking.roc,
        "multiclass": others.recall_by_class,
        "regression": others.error_quantiles,
    }
    return charts[report.task](report)


def charts(report: Report) -> Iterator[Block]:
    yield from rows([lead_chart(report), overview.intervals(report)])


def methods(report: Report) -> Iterator[Block]:
    if report.task != "regression":
        yield from rows(_scale(title, grades) for title, grades in words.scales().items())
    yield Terms(_("Conventions"), list(words.conventions(report)))
    yield Terms(_("Provenance"), list(words.provenance(report)))


def _scale(title: str, grades: dict[str, str]) -> Table:
    columns = [Column("grade", _("Grade"), "term"), Column("range", _("Range"))]
    return Table(title, columns, [{"grade": grade, "range": text} for grade, text in grades.items()])
