"""The curves that several models, or several classes, share."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.i18n import _
from reportgen.render.charts.overview import leader, legend, pens
from reportgen.render.charts.plot import (
    GUIDE,
    HALF,
    Axis,
    Chart,
    Dots,
    Key,
    Line,
    Mark,
    Pen,
    Plot,
    Size,
    Values,
    known,
    share_axis,
)
from reportgen.render.numbers import formatted, in_form, percent
from reportgen.render.words.terms import prose
from reportgen.report import Band, DepthCurve, Model, Report

_DIAGONAL = Line([0, 1], [0, 1], GUIDE)
# Viridis, without its palest end.
_RAMP = ("#440154", "#414487", "#2a788e", "#22a884", "#7ad151")
# Precision and lift among fewer rows than this are mostly noise.
_FEWEST_FLAGGED = 10


class Trace(NamedTuple):
    curve: DepthCurve
    pen: Pen
    rows: int

    def values(self, column: str) -> Values:
        values: Values = getattr(self.curve, column)
        if column not in ("precision", "lift"):
            return values
        start = min(_FEWEST_FLAGGED / self.rows, 0.02)
        return [
            value if (depth or 0) >= start else None
            for depth, value in zip(self.curve.depth, values, strict=True)
        ]


def _lines(traces: Sequence[Trace], x: str, y: str) -> list[Mark]:
    width = 1.3 if len(traces) < 6 else 0.9
    return [Line(trace.values(x), trace.values(y), trace.pen._replace(width=width)) for trace in traces]


def _depth_axis() -> Axis:
    return share_axis(_("Share of rows flagged"))


def _top(traces: Sequence[Trace], column: str) -> float:
    return max(known(*(trace.values(column) for trace in traces))) * 1.08


def roc_plot(traces: Sequence[Trace], size: Size = HALF) -> Plot:
    axes = share_axis(_("False positive rate")), share_axis(_("True positive rate (recall)"))
    return Plot(size, *axes, [_DIAGONAL, *_lines(traces, "fpr", "recall")])


def gain_plot(traces: Sequence[Trace]) -> Plot:
    return Plot(
        HALF,
        _depth_axis(),
        share_axis(_("Share of events found")),
        [_DIAGONAL, *_lines(traces, "depth", "recall")],
    )


def lift_plot(traces: Sequence[Trace]) -> Plot:
    marks = [Line([0, 1], [1, 1], GUIDE), *_lines(traces, "depth", "lift")]
    return Plot(HALF, _depth_axis(), Axis(_("Lift"), 0, _top(traces, "lift")), marks)


def precision_plot(traces: Sequence[Trace], rate: float | None = None) -> Plot:
    marks = [Line([0, 1], [rate, rate], GUIDE), *_lines(traces, "recall", "precision")]
    return Plot(
        HALF, share_axis(_("Recall")), share_axis(_("Precision"), min(1.0, _top(traces, "precision"))), marks
    )


def ranked(report: Report) -> list[Model]:
    return [model for model in report.models if model.curves and model.value("auc") is not None]


def _traces(report: Report) -> list[Trace]:
    own = pens(report)
    return [
        Trace(model.curves.by_depth, own[model.name], model.rows) for model in ranked(report) if model.curves
    ]


def _fifth(model: Model) -> Band:
    assert model.curves is not None
    return model.curves.at_fifth


def roc(report: Report) -> Chart | None:
    if not (models := ranked(report)):
        return None
    if len(report.models) == 1:
        return _roc_by_cutoff(models[0])
    top = leader(models, lambda model: model.value("auc"))
    caption = _(
        "The area under the curve of {model} is {auc}, and no other is larger; the diagonal is guessing.",
        model=top.name,
        auc=formatted(top.value("auc"), "auc"),
    )
    order = next((each for each in report.comparisons if each.model == top.name), None)
    sentences = {
        "above": _("It lies wholly above the champion's."),
        "crosses": _("In places it falls below the champion's."),
    }
    crossing = sentences.get(order.roc or "", "") if order else ""
    return Chart(
        _("ROC curves"), prose([caption, crossing]), roc_plot(_traces(report)), legend(report, models)
    )


def _roc_by_cutoff(model: Model) -> Chart:
    """Colour one model's curve by cutoff, in stretches of about equal length."""
    assert model.curves and model.scores
    points = model.curves.by_cutoff
    fpr, recall = ([0.0, *known(points.rates[key])] for key in ("fpr", "recall"))
    ends = {
        next(at for at in range(1, len(fpr)) if fpr[at] + recall[at] >= 2 * part / len(_RAMP) - 1e-9)
        for part in range(1, len(_RAMP) + 1)
    }
    marks: list[Mark] = [_DIAGONAL]
    keys, start = [], 0
    for end, colour in zip(sorted(ends), _RAMP, strict=False):
        marks.append(Line(fpr[start : end + 1], recall[start : end + 1], Pen(colour, width=2)))
        within, beyond = ("≤", ">") if model.scores.reversed else ("≥", "<")
        is_last = start and end == max(ends)
        label = f"{beyond} {points.printed[start - 1]}" if is_last else f"{within} {points.printed[end - 1]}"
        keys.append(Key(label, Pen(colour, width=2)))
        start = end
    caption = _(
        "The area under the curve is {auc}; the diagonal is guessing.",
        auc=formatted(model.value("auc"), "auc"),
    )
    if points.chosen is not None:
        marks.append(Dots([fpr[points.chosen + 1]], [recall[points.chosen + 1]], Pen("#000000"), 5))
        caption = prose([caption, _("The dot marks the threshold.")])
    return Chart(_("ROC curve, coloured by cutoff"), caption, roc_plot([])._replace(marks=marks), keys)


def by_depth(report: Report) -> list[Chart]:
    """Chart gain, lift, response and precision against recall."""
    if not (models := ranked(report)):
        return []
    traces, keys = _traces(report), legend(report, models)
    top, precise = (
        leader(models, lambda model: _fifth(model).gain),
        leader(models, lambda model: model.value("average_precision")),
    )
    fifth, rate = _fifth(top), top.value("prevalence")
    response = Plot(
        HALF,
        _depth_axis(),
        share_axis(_("Event rate among flagged"), min(1.0, _top(traces, "precision"))),
        [Line([0, 1], [rate, rate], GUIDE), *_lines(traces, "depth", "precision")],
    )
    gain = _(
        "The top 20% of rows by {model} hold {share} of all events.",
        model=top.name,
        share=percent(fifth.gain),
    )
    lift = _(
        "Those 20% hold {lift} times the events that a random 20% would.", lift=in_form(fifth.lift, "times")
    )
    responds = _(
        "{share} of those 20% are events, against {rate} of all rows.",
        share=percent(fifth.response),
        rate=percent(rate),
    )
    precision = _(
        "{model} has an average precision of {value}; guessing gives {rate}.",
        model=precise.name,
        value=formatted(precise.value("average_precision"), "average_precision"),
        rate=in_form(precise.value("prevalence"), "decimal", [0]),
    )
    if len({model.sample for model in models}) > 1:
        lift = prose(
            [lift, _("These four curves depend on the event rate, which differs between the models' rows.")]
        )
    return [
        Chart(_("Cumulative gain"), gain, gain_plot(traces), keys),
        Chart(_("Cumulative lift"), lift, lift_plot(traces), keys),
        Chart(_("Cumulative response"), responds, response, keys),
        Chart(_("Precision against recall"), precision, precision_plot(traces, rate), keys),
    ]
