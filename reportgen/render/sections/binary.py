"""The sections of a two-class report."""

from collections.abc import Iterator

from reportgen.i18n import _
from reportgen.render.charts import decisions as decision_charts
from reportgen.render.charts import panels as own
from reportgen.render.charts.ranking import by_depth, ranked
from reportgen.render.numbers import count, formatted, percent
from reportgen.render.sections.blocks import (
    Block,
    Matrix,
    Shaded,
    Text,
    across,
    alone,
    half_panel,
    panels,
    rows,
)
from reportgen.render.sections.explorer import Explorer
from reportgen.render.tables import binary as tables
from reportgen.render.tables.summary import decision_rule, tests
from reportgen.render.words.terms import class_name, listed, prose, reason
from reportgen.report import Model, Report


def ranking(report: Report) -> Iterator[Block]:
    models = ranked(report)
    unranked = [model for model in report.models if model not in models]
    if unranked:
        why = reason(unranked[0].metrics["auc"].reason or "no_scores")
        yield Text(
            _(
                "Curves are not available for {models}: {reason}.",
                models=listed([model.name for model in unranked]),
                reason=why,
            )
        )
    if models:
        yield Text(
            _(
                "Rows are flagged from the strongest score down. "
                "A cutoff is the weakest score flagged, and depth is the share of rows flagged."
            )
        )
        yield from rows(by_depth(report))
        yield from panels(report, models, own.ks_by_depth, own.ks_by_cutoff)
    if (compared := tests(report)).records and any(each.p is not None for each in report.comparisons):
        yield compared


def bands(report: Report) -> Iterator[Block]:
    if banded := [model for model in report.models if model.bands]:
        yield Text(
            _(
                "Each band holds an equal share of rows, strongest scores first. "
                "The last five columns run down to the band's end: "
                "gain is the share of all events found, lift is gain over depth, "
                "and response is the event rate so far."
            )
        )
        yield from (tables.bands(report, model) for model in banded)


def threshold(report: Report) -> Iterator[Block]:
    models = [model for model in report.models if model.confusion]
    scored = [model for model in report.models if model.curves]
    matrices = [_matrix(report, model) for model in models]
    if len(report.models) == 1:
        yield from rows([*matrices, *(half_panel(report, model, own.distribution) for model in scored)])
    else:
        yield from rows(matrices, across(len(matrices)))
        yield from panels(report, scored, own.distribution)
    if models:
        yield tables.at_threshold(report)


def _matrix(report: Report, model: Model) -> Matrix:
    assert model.confusion is not None
    tp, fn, fp, tn = (
        model.confusion["tp"],
        model.confusion["fn"],
        model.confusion["fp"],
        model.confusion["tn"],
    )
    negative, positive = map(class_name, report.target.classes)

    def row(name: str, flagged: float, passed: float, right_first: bool) -> tuple[str, list[Shaded]]:
        total = flagged + passed or 1
        cells = [
            Shaded(count(flagged), flagged / total, right_first),
            Shaded(count(passed), passed / total, not right_first),
        ]
        return _("Actually {label}", label=name), cells

    caption = _(
        "{accuracy} of rows are right; always naming the commonest class gets {majority}.",
        accuracy=formatted(model.value("accuracy"), "accuracy"),
        majority=formatted(model.value("nir"), "nir"),
    )
    if missed := model.value("fnr"):
        caption = prose([_("It misses {share} of events.", share=percent(missed)), caption])
    if report.weighted:
        caption = prose([_("The cells are sums of weights."), caption])
    header = [_("Flagged"), _("Not flagged")]
    return Matrix(
        model.name,
        decision_rule(model),
        header,
        [row(positive, tp, fn, True), row(negative, fp, tn, False)],
        caption,
    )


def decisions(report: Report) -> Iterator[Block]:
    if not (models := ranked(report)):
        return
    yield tables.candidates(report)
    yield from map(_explorer, models)
    shared = [
        chart
        for draw in (decision_charts.decision_curve, decision_charts.cost_curve)
        if (chart := draw(report))
    ]
    if len(models) == 1:
        shared.insert(0, half_panel(report, models[0], own.trade_off))
    else:
        yield from panels(report, models, own.trade_off)
    yield from rows(shared[: len(shared) // 2 * 2])
    if len(shared) % 2:
        yield alone(shared[-1])


def _explorer(model: Model) -> Explorer:
    assert model.curves and model.scores
    return Explorer(model.name, model.curves.by_cutoff, model.scores.reversed)


def calibration(report: Report) -> Iterator[Block]:
    if not (models := [model for model in report.models if model.calibration]):
        return
    yield Text(
        _(
            "A calibrated model's probabilities come true: of the rows given 20%, about 20% are events. "
            "Each dot is a score band, with its 95% interval."
        )
    )
    band_tables = [tables.calibration_bands(model) for model in models]
    if len(models) == 1:
        yield from rows([half_panel(report, models[0], own.reliability), *band_tables])
    else:
        yield from panels(report, models, own.reliability)
        yield from rows(band_tables, across(len(models)))
    yield tables.calibration(report)
