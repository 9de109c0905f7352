"""The sections for several classes and for numeric predictions."""

from collections.abc import Iterator

from reportgen.i18n import _
from reportgen.render.charts import others as charts
from reportgen.render.numbers import count, percent
from reportgen.render.sections.blocks import Block, Matrix, Shaded, Text, excerpt, panels, rows
from reportgen.render.tables import others as tables
from reportgen.render.tables.summary import tests
from reportgen.render.words.terms import prose
from reportgen.report import Model, Report

_IN_MATRIX = 12
_IN_TABLE = 20
_SHORT_NAME = 7


def _worst(model: Model, most: int) -> list[int]:
    """List the positions of the classes with the lowest F1, in their own order."""
    f1 = [2.0 if each.metrics["f1"].value is None else each.metrics["f1"].value for each in model.classes]
    return sorted(sorted(range(len(f1)), key=lambda at: (f1[at], -model.classes[at].rows))[:most])


def classes(report: Report) -> Iterator[Block]:
    yield tables.averages(report)
    if report.comparisons:
        yield tests(report)
    models = [model for model in report.models if model.confusion]
    size = len(report.target.classes)
    yield Text(
        _(
            "In each heat map a row is a true class and a column a predicted one. "
            "Darker cells hold more of their row."
        )
    )
    yield from rows(map(_heat_map, models), 2 if size <= 5 and len(models) > 1 else 1)
    yield Text(
        _(
            "Precision is the share of a class's predictions that are right, "
            "recall the share of its rows that are found, and F1 balances the two."
        )
    )
    remark = _(
        "These are the {shown} classes with the lowest F1; report.json has all {total}.",
        shown=_IN_TABLE,
        total=size,
    )
    yield from (excerpt(tables.per_class(model), _worst(model, _IN_TABLE), remark) for model in models)


def _heat_map(model: Model) -> Matrix:
    assert model.confusion is not None
    names, counts, shown = model.confusion["classes"], model.confusion["counts"], _worst(model, _IN_MATRIX)
    partial = len(shown) < len(names)
    numbered = any(len(names[at]) > (_SHORT_NAME if len(shown) > 4 else 10) for at in shown)
    header = [str(place) if numbered else names[at] for place, at in enumerate(shown, 1)]
    lines = []
    for place, actual in enumerate(shown, 1):
        cells = {at: counts[actual][at] for at in shown}
        if partial:
            cells[-1] = sum(weight for at, weight in enumerate(counts[actual]) if at not in cells)
        total = sum(counts[actual]) or 1
        name = f"{place}. {names[actual]}" if numbered else names[actual]
        lines.append(
            (name, [Shaded(count(weight), weight / total, at == actual) for at, weight in cells.items()])
        )
    mistakes = [
        _(
            "“{actual}” is taken for “{predicted}” in {share} of its rows ({rows}).",
            actual=each.actual,
            predicted=each.predicted,
            share=percent(each.share_of_class),
            rows=count(each.rows),
        )
        for each in model.mistakes[:3]
    ]
    caption = (
        prose([_("The commonest confusions:"), *mistakes]) if mistakes else _("No row is misclassified.")
    )
    subtitle = (
        _("the {shown} weakest of {total} classes", shown=len(shown), total=len(names)) if partial else ""
    )
    return Matrix(model.name, subtitle, [*header, *([_("other")] if partial else [])], lines, caption)


def ranking(report: Report) -> Iterator[Block]:
    drawn = [charts.against_rest(model) for model in report.models]
    if any(drawn):
        text = _("Each curve ranks the rows by one class's score, and treats that class as the event.")
        partial = any(each.grades.auc and not each.curve for model in report.models for each in model.classes)
        yield Text(prose([text, _("Only the classes with the lowest AUC are drawn.") if partial else ""]))
    for four in drawn:
        yield from rows(four)


def errors(report: Report) -> Iterator[Block]:
    yield tables.error_measures(report)
    if report.comparisons:
        yield tests(report)
    for relative in (False, True):
        if (table := tables.error_quantiles(report, relative=relative)).records:
            yield table
    yield Text(
        _(
            "A residual is the prediction minus the true value. "
            "Darker cells hold more rows, and the outermost take in any far outliers."
        )
    )
    models = [model for model in report.models if model.errors]
    # A lone model's first chart is on the first page.
    kinds = [charts.against_actual, charts.residuals, charts.error_distribution][len(report.models) == 1 :]
    yield from panels(report, models, *kinds)
