"""Charts of what acting on a model is worth."""

from reportgen.i18n import _
from reportgen.render.charts.overview import legend, pens
from reportgen.render.charts.plot import (
    GREY,
    GUIDE,
    HALF,
    Axis,
    Chart,
    Key,
    Line,
    Mark,
    Pen,
    Plot,
    known,
    share_axis,
)
from reportgen.render.charts.ranking import ranked
from reportgen.render.numbers import formatted, percent
from reportgen.render.words.terms import prose
from reportgen.report import NetBenefit, Report

_EVERYONE = Pen(GREY, (2, 2), 0.9)


def cost_curve(report: Report) -> Chart | None:
    own, models = pens(report), ranked(report)
    rates = {
        model.name: model.curves.by_cutoff.rates
        for model in models
        if model.curves and "cost" in model.curves.by_cutoff.rates
    }
    # Costs on different rows reflect their event rates more than the models.
    if len({model.sample for model in models}) > 1:
        rates = {
            name: each
            for name, each in rates.items()
            if report.model(name).sample == report.model(report.champion).sample
        }
    if not rates:
        return None
    marks = [Line(each["detection_prevalence"], each["cost"], own[name]) for name, each in rates.items()]
    cost, depth, name = min(
        (cost or 0, depth or 0, name)
        for name, each in rates.items()
        for cost, depth in zip(each["cost"], each["detection_prevalence"], strict=True)
    )
    top = max(known(*(each["cost"] for each in rates.values()))) * 1.05
    caption = _(
        "Cost is lowest, about {cost} a row, when {model} flags {share} of rows.",
        cost=formatted(cost, "cost"),
        model=name,
        share=percent(depth),
    )
    plot = Plot(HALF, share_axis(_("Share of rows flagged")), Axis(_("Cost per row"), 0, top or 1), marks)
    return Chart(
        _("Cost curve"), caption, plot, legend(report, [model for model in models if model.name in rates])
    )


def _useful(curve: NetBenefit) -> list[float]:
    """List the longest run of thresholds at which the model beats flagging everyone and flagging no one."""
    runs: list[list[float]] = [[]]
    for at, model, everyone in zip(curve.threshold, curve.model, curve.everyone, strict=True):
        if model > max(everyone, 0) + 1e-12:
            runs[-1].append(at)
        else:
            runs.append([])
    return max(runs, key=len)


def decision_curve(report: Report) -> Chart | None:
    models = [model for model in ranked(report) if model.calibration]
    curves = {model.name: model.calibration.net_benefit for model in models if model.calibration}
    if not curves:
        return None
    own, name = pens(report), report.champion if report.champion in curves else models[0].name
    top = max(model.value("prevalence") or 0 for model in models) * 1.05
    floor = -top * 0.15
    reach = min(1.0, max([top, *(at for curve in curves.values() for at in _useful(curve))]) * 1.1)

    def line(curve: NetBenefit, values: list[float], pen: Pen) -> Line:
        shown = [
            (at, value if value >= floor else None)
            for at, value in zip(curve.threshold, values, strict=True)
            if at <= reach
        ]
        return Line([at for at, _value in shown], [value for _at, value in shown], pen)

    marks: list[Mark] = [
        Line([0, reach], [0, 0], GUIDE),
        line(curves[name], curves[name].everyone, _EVERYONE),
    ]
    marks += [line(curve, curve.model, own[each]) for each, curve in curves.items()]
    if useful := _useful(curves[name]):
        caption = _(
            "{model} beats flagging everyone or no one at thresholds from {low} to {high}.",
            model=name,
            low=percent(useful[0]),
            high=percent(useful[-1]),
        )
    else:
        caption = _("At no threshold does {model} beat flagging everyone or no one.", model=name)
    keys = [
        *(legend(report, models) or [Key(name, own[name])]),
        Key(_("flag everyone"), _EVERYONE),
        Key(_("flag no one"), GUIDE),
    ]
    plot = Plot(
        HALF, share_axis(_("Threshold probability"), reach), Axis(_("Net benefit"), floor, top), marks
    )
    meaning = _("Net benefit is events found per row, less false alarms weighted by the threshold's odds.")
    return Chart(_("Decision curve"), prose([caption, meaning]), plot, keys)
