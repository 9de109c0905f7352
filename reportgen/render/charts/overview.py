"""Charts of one figure per model or segment, with intervals."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from reportgen.i18n import _
from reportgen.measures import MEASURES
from reportgen.render.charts.plot import (
    GREY,
    GUIDE,
    HALF,
    WIDE,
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
    cut_to,
    fitted_axis,
    pen,
    whiskers,
)
from reportgen.render.numbers import count, formatted
from reportgen.render.words.terms import group_name, measure_name, prose, term
from reportgen.report import Estimate, Model, Report, Slice

_ROW = 11
_MOST_MODELS = 40


def pens(report: Report) -> dict[str, Pen]:
    return {model.name: pen(position) for position, model in enumerate(report.models)}


def legend(report: Report, models: Sequence[Model], *, dots: bool = False) -> list[Key]:
    own = pens(report)
    return (
        [Key(model.name, own[model.name], "dot" if dots else "line") for model in models]
        if len(report.models) > 1
        else []
    )


def leader(models: Sequence[Model], value: Callable[[Model], float | None]) -> Model:
    return max(models, key=lambda model: -float("inf") if (own := value(model)) is None else own)


def measure_axis(
    key: str, estimates: Sequence[Estimate], label: str = "", also: Sequence[float] = ()
) -> Axis:
    measure = MEASURES[key]
    ends = [end for each in estimates for end in (each.value, each.low, each.high)]
    least = 0.1 if measure.form == "decimal" else 0.02 if measure.form == "percent" else 0
    axis = fitted_axis(label, [*ends, *also], percent=measure.form == "percent", least=least)
    return axis._replace(high=min(axis.high, measure.high))


def estimates_at(
    positions: Sequence[float], estimates: Sequence[Estimate], pen: Pen, *, upright: bool, size: float = 3.6
) -> Iterator[Mark]:
    values = [each.value for each in estimates]
    yield whiskers(
        positions, [each.low for each in estimates], [each.high for each in estimates], pen, upright=upright
    )
    yield Dots(positions, values, pen, size) if upright else Dots(values, positions, pen, size)


def named_rows(names: Sequence[str], width: float, headroom: float = 0) -> Axis:
    ticks = [(row, cut_to(name, width)) for row, name in enumerate(names)]
    return Axis("", len(names) - 0.5, -0.5 - headroom, ticks=ticks)


def intervals(report: Report) -> Chart | None:
    """Show each model's headline measure with its interval; AUC stands on its grade scale."""
    key, own = report.headline, pens(report)
    models = [model for model in report.models if model.value(key) is not None]
    if not models:
        return None
    ranked = sorted(models, key=lambda model: -MEASURES[key].gain(model.value(key) or 0))
    models = ranked[:_MOST_MODELS]
    estimates, label = (
        [model.metrics[key] for model in models],
        _("{measure} with 95% interval", measure=measure_name(key)),
    )
    marks: list[Mark] = []
    headroom = max(0.3, len(models) / 12) if key == "auc" else 0
    y = named_rows([model.name for model in models], 84, headroom)
    if key == "auc":
        lowest = min(each.low or 0 for each in estimates)
        x, title = Axis(label, 0.5 if lowest >= 0.5 else 0), _("AUC on the grade scale")
        marks.append(Boxes([(0.7, y.low, 0.9, y.high)], GREY, 0.1))
        grades = (
            {"marginal": 0.6, "good": 0.8, "excellent": 0.95} if x.low else {"inverted": 0.25, "good": 0.8}
        )
        marks += [Label(at, y.high, term(grade), GREY, "center", (0, -8)) for grade, at in grades.items()]
    else:
        x, title = measure_axis(key, estimates, label), measure_name(key)
    for row, model in enumerate(models):
        marks += estimates_at([row], [model.metrics[key]], own[model.name], upright=False, size=5)
    if len(models) > 1:
        first, last = (formatted(model.value(key), key) for model in (ranked[0], ranked[-1]))
        caption = _(
            "The models run from {first} to {last}; "
            "a paired test can tell two apart even where intervals overlap.",
            first=first,
            last=last,
        )
        if len({model.sample for model in models}) > 1 or first == last:
            caption = _("The models run from {first} to {last}.", first=first, last=last)
    else:
        caption = _(
            "Other rows like these would probably give between {low} and {high}.",
            low=formatted(estimates[0].low, key),
            high=formatted(estimates[0].high, key),
        )
    if len(ranked) > len(models):
        caption = prose([caption, _("Only the best {count} are drawn.", count=len(models))])
    return Chart(title, caption, Plot((HALF[0], max(HALF[1], len(models) * _ROW + 40)), x, y, marks))


def grouped(
    report: Report,
    key: str,
    rows: Mapping[str, Mapping[str, Estimate]],
    width: float,
    least_height: float = 0,
) -> Plot:
    """Plot a measure by named row, with the models one under another in each."""
    own = pens(report)
    marks: list[Mark] = []
    for place, name in enumerate(own):
        nudge = (place + 0.5) / len(own) * 0.76 - 0.38
        found = {row + nudge: models[name] for row, models in enumerate(rows.values()) if name in models}
        marks += estimates_at(
            list(found), list(found.values()), own[name], upright=False, size=3.6 if len(own) < 6 else 2.8
        )
    estimates = [each for models in rows.values() for each in models.values()]
    x = measure_axis(key, estimates, _("{measure} with 95% interval", measure=measure_name(key)))
    y = named_rows(list(rows), width * 0.3)
    if key == "auc" and x.low < 0.5 < x.high:
        marks.insert(0, Line([0.5, 0.5], [y.low, y.high], GUIDE))
    if len(own) > 1:
        marks.insert(
            0, Boxes([(x.low, row - 0.5, x.high, row + 0.5) for row in range(0, len(rows), 2)], GREY, 0.07)
        )
    height = len(rows) * max(_ROW + 2, len(own) * 4.5 + 6) + 32
    return Plot((width, min(max(height, least_height), 520)), x, y, marks)


def segments(report: Report, parts: Sequence[Slice]) -> Chart | None:
    key = report.headline
    measured = [part for part in parts if part.metrics[key].value is not None]
    if not measured:
        return None
    rows: dict[str, dict[str, Estimate]] = {}
    for part in measured:
        rows.setdefault(group_name(part.value), {})[part.model] = part.metrics[key]
    weakest = min(measured, key=lambda part: (part.small, MEASURES[key].gain(part.metrics[key].value or 0)))
    caption = _(
        "{measure} is weakest for {model} where {column} is {group}: {value}, on {rows} rows.",
        measure=measure_name(key),
        model=weakest.model,
        column=weakest.column,
        rows=count(weakest.rows),
        group=group_name(weakest.value),
        value=formatted(weakest.metrics[key].value, key),
    )
    title = _("{measure} by {column}", measure=measure_name(key), column=parts[0].column)
    return Chart(
        title, caption, grouped(report, key, rows, WIDE[0]), legend(report, report.models, dots=True)
    )
