"""Charts for several classes and for numeric predictions."""

from itertools import pairwise
from math import log
from typing import Literal

from reportgen.i18n import _
from reportgen.render.charts import ranking
from reportgen.render.charts.overview import grouped, leader, legend, pens
from reportgen.render.charts.panels import bars
from reportgen.render.charts.plot import (
    HALF,
    RULE,
    Axis,
    Boxes,
    Chart,
    Dots,
    Key,
    Line,
    Mark,
    Pen,
    Plot,
    Size,
    known,
    pen,
    share_axis,
)
from reportgen.render.fonts import shortened
from reportgen.render.numbers import formatted, in_form, percent
from reportgen.render.words.terms import measure_name
from reportgen.report import ClassResult, Errors, Estimate, Grid, Model, Report

_SHADES = 6
_MOST_CLASSES = 10


def _lowest(classes: list[ClassResult], key: str) -> list[ClassResult]:
    return sorted(
        (each for each in classes if each.metrics[key].value is not None),
        key=lambda each: each.metrics[key].value or 0,
    )


def by_class(report: Report, key: Literal["recall", "precision"] = "recall") -> Chart | None:
    champion = report.model(report.champion)
    if not (hardest := _lowest(champion.classes, key)[:_MOST_CLASSES]):
        return None
    rows: dict[str, dict[str, Estimate]] = {each.name: {} for each in hardest}
    for model in report.models:
        for each in model.classes:
            if each.name in rows:
                rows[each.name][model.name] = each.metrics[key]
    values = {
        "model": champion.name,
        "label": hardest[0].name,
        "share": percent(hardest[0].metrics[key].value),
    }
    if key == "recall":
        caption = _("{model} finds “{label}” least often: {share} of its rows.", **values)
    else:
        caption = _("{model} is least often right when it says “{label}”: {share} of the time.", **values)
    if len(champion.classes) <= _MOST_CLASSES:
        title = _("{measure} by class", measure=measure_name(key))
    else:
        title = _("{measure} of the hardest classes", measure=measure_name(key))
    return Chart(title, caption, grouped(report, key, rows, *HALF), legend(report, report.models, dots=True))


def against_rest(model: Model) -> list[Chart]:
    drawn = [each for each in model.classes if each.curve]
    if not drawn:
        return []
    # With few classes, each keeps its pen from model to model.
    places = (
        [place for place, each in enumerate(model.classes) if each.curve]
        if len(model.classes) <= len(drawn) + 1
        else range(len(drawn))
    )
    keys = [Key(shortened(each.name, 20), pen(place)) for each, place in zip(drawn, places, strict=True)]
    traces = [
        ranking.Trace(each.curve, key.pen, model.rows)
        for each, key in zip(drawn, keys, strict=True)
        if each.curve
    ]
    weakest = _lowest(drawn, "auc")[0]
    assert weakest.curve is not None
    fifth = min(
        range(len(weakest.curve.depth)),
        key=lambda at: abs(((weakest.curve and weakest.curve.depth[at]) or 0) - 0.2),
    )
    half = next(at for at, recall in enumerate(weakest.curve.recall) if (recall or 0) >= 0.5)
    curve, name = weakest.curve, weakest.name
    charts = {
        _("ROC curves"): (
            _(
                "“{label}” is the hardest to tell from the rest, with an AUC of {auc}.",
                label=name,
                auc=formatted(weakest.metrics["auc"].value, "auc"),
            ),
            ranking.roc_plot(traces),
        ),
        _("Precision against recall"): (
            _(
                "At {recall} recall, the precision for “{label}” is {precision}.",
                label=name,
                recall=percent(curve.recall[half]),
                precision=percent(curve.precision[half]),
            ),
            ranking.precision_plot(traces),
        ),
        _("Cumulative gain"): (
            _(
                "The top 20% of rows for “{label}” hold {share} of that class.",
                label=name,
                share=percent(curve.recall[fifth]),
            ),
            ranking.gain_plot(traces),
        ),
        _("Cumulative lift"): (
            _("That is {lift} times what a random 20% would hold.", lift=in_form(curve.lift[fifth], "times")),
            ranking.lift_plot(traces),
        ),
    }
    return [Chart(title, caption, plot, keys, model.name) for title, (caption, plot) in charts.items()]


def error_quantiles(report: Report) -> Chart | None:
    models, own = [model for model in report.models if model.errors], pens(report)
    if not models:
        return None
    marks: list[Mark] = []
    for model in models:
        # The largest error would flatten all the rest.
        shares, sizes = _errors(model).quantiles[:-1], _errors(model).absolute[:-1]
        marks += [Line(shares, sizes, own[model.name]), Dots(shares, sizes, own[model.name], 3)]
    at = _errors(models[0]).quantiles.index(0.9)
    top = leader(models, lambda model: -_errors(model).absolute[at])
    caption = _(
        "Nine in ten of the errors of {model} are within {size}.",
        model=top.name,
        size=formatted(_errors(top).absolute[at], "mae"),
    )
    y = Axis(_("Absolute error"), 0, max(_errors(model).absolute[-2] for model in models) * 1.08 or 1)
    return Chart(
        _("How large errors get"),
        caption,
        Plot(HALF, Axis(_("Share of rows"), 0.2, 1, True), y, marks),
        legend(report, models),
    )


def _errors(model: Model) -> Errors:
    assert model.errors is not None
    return model.errors


def _density(grid: Grid, colour: str) -> list[Mark]:
    """Shade cells by the log of their share, so that a lone row still shows."""
    cells = [
        (log(share), (left, bottom, right, top))
        for (left, right), column in zip(pairwise(grid.x_edges), grid.shares, strict=True)
        for (bottom, top), share in zip(pairwise(grid.y_edges), column, strict=True)
        if share
    ]
    low, high = min(cells)[0], max(cells)[0]
    shades: dict[int, list[tuple[float, float, float, float]]] = {}
    for level, corners in cells:
        shades.setdefault(
            round((level - low) / (high - low) * (_SHADES - 1)) if high > low else _SHADES // 2, []
        ).append(corners)
    return [
        Boxes(corners, colour, round(0.15 + 0.85 * shade / (_SHADES - 1), 2))
        for shade, corners in sorted(shades.items())
    ]


def _span(label: str, edges: list[float]) -> Axis:
    return Axis(label, edges[0], edges[-1])


def against_actual(model: Model, pen: Pen, size: Size) -> Chart:
    grid = _errors(model).against_actual
    ends = [grid.x_edges[0], grid.x_edges[-1]]
    plot = Plot(
        size,
        _span(_("Actual"), ends),
        _span(_("Predicted"), ends),
        [*_density(grid, pen.colour), Line(ends, ends, RULE)],
    )
    caption = _(
        "Predictions lie {mae} from the diagonal on average.", mae=formatted(model.value("mae"), "mae")
    )
    return Chart(_("Predicted against actual"), caption, plot, model=model.name)


def residuals(model: Model, pen: Pen, size: Size) -> Chart:
    grid = _errors(model).residuals
    marks = [*_density(grid, pen.colour), Line([grid.x_edges[0], grid.x_edges[-1]], [0, 0], RULE)]
    plot = Plot(
        size, _span(_("Predicted"), grid.x_edges), _span(_("Predicted minus actual"), grid.y_edges), marks
    )
    caption = _(
        "The mean residual is {bias}; a fan or a bend shows a pattern.",
        bias=formatted(model.value("bias"), "bias"),
    )
    return Chart(_("Residuals"), caption, plot, model=model.name)


def error_distribution(model: Model, pen: Pen, size: Size) -> Chart:
    histogram = _errors(model).histogram
    top = max(known(histogram.shares["all"])) * 1.08
    marks: list[Mark] = [bars(histogram, "all", pen.colour, 0.75), Line([0, 0], [0, top], RULE)]
    plot = Plot(
        size, _span(_("Predicted minus actual"), histogram.edges), share_axis(_("Share of rows"), top), marks
    )
    caption = _("{share} of predictions are too high.", share=percent(_errors(model).too_high))
    return Chart(_("Error distribution"), caption, plot, model=model.name)
