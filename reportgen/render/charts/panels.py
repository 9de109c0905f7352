"""The charts that each binary model has to itself."""

from collections.abc import Iterator
from itertools import pairwise

from reportgen.i18n import _
from reportgen.render.charts.plot import (
    GREY,
    GUIDE,
    INK,
    RULE,
    Axis,
    Boxes,
    Chart,
    Dots,
    Key,
    Label,
    Line,
    Mark,
    Pen,
    Plot,
    Size,
    Values,
    cut_to,
    known,
    share_axis,
    whiskers,
)
from reportgen.render.numbers import formatted, in_form, percent
from reportgen.render.words.terms import measure_name
from reportgen.report import Candidate, Curves, CutoffCurve, Histogram, Model

_NEGATIVES = Pen(GREY, (4, 1.5), 1.1)
_GAP = Pen(INK, (1, 1.5), 0.9)


def _curves(model: Model) -> Curves:
    assert model.curves is not None
    return model.curves


def _option(model: Model, rule: str) -> Candidate | None:
    return next(
        (option for option in model.candidates if option.rule == rule and option.origin == "these_rows"), None
    )


def score_axis(model: Model, edges: list[float], label: str) -> Axis:
    levels = model.scores.levels if model.scores else []
    every = -(-len(levels) // 6)
    ticks = (
        [(at, cut_to(level, 20 * every)) for at, level in enumerate(levels, 1)][::every] if levels else None
    )
    return Axis(label, edges[0], edges[-1], ticks=ticks)


def _peak(points: CutoffCurve, key: str) -> int:
    return max(range(len(points.cutoff)), key=lambda at: points.rates[key][at] or 0)


def _cutoff_axis(model: Model) -> Axis:
    return score_axis(model, _curves(model).histogram.edges, _("Cutoff"))


def _stairs(model: Model, key: str, pen: Pen) -> Line:
    """Draw a rate against the cutoff. Between two scores it holds still, which shows when they are few."""
    points = _curves(model).by_cutoff
    x, y = points.cutoff, points.rates[key]
    if model.scores and model.scores.distinct > len(x):
        return Line(x, y, pen)
    return Line(
        [at for at in x for _twice in range(2)][1:], [value for value in y for _twice in range(2)][:-1], pen
    )


def _ks_chart(
    model: Model, pen: Pen, size: Size, x: Axis, lines: list[Mark], peak: float | None, words: tuple[str, str]
) -> Chart:
    points, ks = _curves(model).by_cutoff, model.value("ks")
    title, caption = words
    if peak is None:
        caption = _("No cutoff flags a larger share of events than of non-events.")
    else:
        at = _peak(points, "ks")
        low, high = points.rates["fpr"][at] or 0, points.rates["recall"][at] or 0
        lines += [Line([peak, peak], [low, high], RULE), Dots([peak], [ks], RULE, 3)]
        # The corner above the stricter end is the emptiest.
        strict_on_left = x.percent or bool(model.scores and model.scores.reversed)
        text = f"KS {formatted(ks, 'ks')}"
        lines.append(
            Label(x.low, 0.92, text, offset=(2, 0))
            if strict_on_left
            else Label(x.high, 0.92, text, align="right")
        )
    keys = [Key(_("events"), Pen(pen.colour)), Key(_("non-events"), _NEGATIVES), Key(_("gap"), _GAP)]
    return Chart(
        title, caption, Plot(size, x, share_axis(_("Share of class flagged")), lines), keys, model.name
    )


def ks_by_depth(model: Model, pen: Pen, size: Size) -> Chart:
    curves = _curves(model)
    curve = curves.by_depth
    lines: list[Mark] = [
        Line(curve.depth, curve.recall, Pen(pen.colour)),
        Line(curve.depth, curve.fpr, _NEGATIVES),
        Line(curve.depth, curve.gap, _GAP),
    ]
    caption = _(
        "The gap peaks at {ks}, with {share} of rows flagged.",
        ks=formatted(model.value("ks"), "ks"),
        share=percent(curves.ks_depth),
    )
    return _ks_chart(
        model,
        pen,
        size,
        share_axis(_("Share of rows flagged")),
        lines,
        curves.ks_depth,
        (_("KS by depth"), caption),
    )


def ks_by_cutoff(model: Model, pen: Pen, size: Size) -> Chart:
    points, cutoff = _curves(model).by_cutoff, model.value("ks_cutoff")
    lines: list[Mark] = [
        _stairs(model, "recall", Pen(pen.colour)),
        _stairs(model, "fpr", _NEGATIVES),
        _stairs(model, "ks", _GAP),
    ]
    at = _peak(points, "ks")
    caption = _("The classes separate best at a cutoff of {cutoff}.", cutoff=points.printed[at])
    return _ks_chart(model, pen, size, _cutoff_axis(model), lines, cutoff, (_("KS by cutoff"), caption))


def bars(histogram: Histogram, name: str, colour: str, opacity: float = 0.55) -> Boxes:
    spans = zip(pairwise(histogram.edges), histogram.shares.get(name, []), strict=False)
    return Boxes([(left, 0, right, share) for (left, right), share in spans if share], colour, opacity)


def _threshold(model: Model, x: Axis, top: float) -> Iterator[Mark]:
    used = model.candidate_in_use
    if used is None:
        return
    at = min(max(used.cutoff, x.low), x.high)
    text = _("threshold {cutoff}", cutoff=cut_to(used.printed, 50))
    if at != used.cutoff:
        text = f"{text} →" if used.cutoff > at else f"← {text}"
    else:
        yield Line([at, at], [0, top], RULE)
    on_left = at > x.low + (x.high - x.low) * 0.55
    yield Label(at, top, text, INK, "right" if on_left else "left", (-2 if on_left else 2, -6))


def distribution(model: Model, pen: Pen, size: Size) -> Chart:
    histogram = _curves(model).histogram
    x, top = score_axis(model, histogram.edges, _("Score")), max(known(*histogram.shares.values())) * 1.18
    marks = [
        bars(histogram, "negative", GREY, 0.45),
        bars(histogram, "positive", pen.colour),
        *_threshold(model, x, top),
    ]
    if model.threshold is not None and None not in (model.value("recall"), model.value("fpr")):
        caption = _(
            "The threshold flags {recall} of events and {fpr} of non-events.",
            recall=percent(model.value("recall")),
            fpr=percent(model.value("fpr")),
        )
    else:
        caption = _("The less the two classes overlap, the better the model.")
    keys = [Key(_("events"), Pen(pen.colour), "box"), Key(_("non-events"), Pen(GREY), "box")]
    return Chart(
        _("Scores by class"),
        caption,
        Plot(size, x, share_axis(_("Share of class"), top), marks),
        keys,
        model.name,
    )


def trade_off(model: Model, pen: Pen, size: Size) -> Chart:
    own = {"precision": _NEGATIVES, "recall": _GAP, "f1": Pen(pen.colour)}
    x, points = _cutoff_axis(model), _curves(model).by_cutoff
    marks = [*(_stairs(model, key, line) for key, line in own.items()), *_threshold(model, x, 1.14)]
    best = _option(model, "f1")
    at = _peak(points, "f1")
    # With a baseline, the best cutoff on these rows is not among the candidates, and the curve is thinned.
    caption = (
        _(
            "F1 peaks at {value}, at a cutoff of {cutoff}.",
            value=formatted(points.rates["f1"][at], "f1"),
            cutoff=best.printed,
        )
        if best
        else _(
            "F1 peaks at about {value}, near a cutoff of {cutoff}.",
            value=in_form(points.rates["f1"][at], "times"),
            cutoff=points.printed[at],
        )
    )
    y = Axis("", 0, 1.14, ticks=[(step / 4, f"{step / 4:.0%}") for step in range(5)])
    keys = [Key(measure_name(key), line) for key, line in own.items()]
    return Chart(_("Precision, recall and F1"), caption, Plot(size, x, y, marks), keys, model.name)


def reliability(model: Model, pen: Pen, size: Size) -> Chart:
    assert model.calibration is not None
    bands = model.calibration.bands
    predicted: Values = [band.predicted for band in bands]
    observed, low, high = (
        [getattr(band.observed, end) for band in bands] for end in ("value", "low", "high")
    )
    top = min(1.0, max(known(predicted, high)) * 1.1) or 1.0
    marks: list[Mark] = [
        Line([0, top], [0, top], GUIDE),
        whiskers(predicted, low, high, pen),
        Dots(predicted, observed, pen),
    ]
    caption = _("On average the bands miss the diagonal by {gap}.", gap=formatted(model.value("ece"), "ece"))
    plot = Plot(size, share_axis(_("Predicted"), top), share_axis(_("Observed"), top), marks)
    return Chart(_("Reliability"), caption, plot, model=model.name)


def against_baseline(model: Model, pen: Pen, size: Size) -> Chart:
    assert (
        model.baseline
        and model.baseline.spread
        and model.baseline.spread.histogram
        and model.baseline.histogram
    )
    before, now = model.baseline.spread.histogram, model.baseline.histogram
    top = max(known(before.shares["all"], now.shares["all"])) * 1.08
    x = score_axis(model, now.edges, _("Score") if model.scores else _("Predicted"))
    plot = Plot(
        size,
        x,
        share_axis(_("Share of rows"), top),
        [bars(before, "all", GREY, 0.45), bars(now, "all", pen.colour)],
    )
    keys = [Key(_("Now"), Pen(pen.colour), "box"), Key(_("Baseline"), Pen(GREY), "box")]
    caption = _("PSI against the baseline is {value}.", value=formatted(model.value("psi"), "psi"))
    return Chart(_("Then and now"), caption, plot, keys, model.name)
