"""The sections on segments, periods, the baseline and earlier runs."""

from collections.abc import Iterator, Sequence

from reportgen.i18n import _
from reportgen.measures import MEASURES
from reportgen.render.charts import overview
from reportgen.render.charts.panels import against_baseline
from reportgen.render.charts.plot import HALF, THIRD, WIDE
from reportgen.render.charts.trends import trend
from reportgen.render.sections.blocks import Block, Text, across, excerpt, half_panel, panels, rows
from reportgen.render.tables import stability as tables
from reportgen.render.words.terms import prose
from reportgen.report import Metrics, Report, Slice

_MOST_ROWS = 120
_MOST_PLOTTED = 20
_MOST_RUNS = 12


def _psi_explained(report: Report) -> str:
    limits = report.tolerances
    return _(
        "PSI, the population stability index, measures how far predictions have moved: "
        "under {stable} is stable and over {shifted} shifted.",
        stable=f"{limits.psi_stable:g}",
        shifted=f"{limits.psi_shifted:g}",
    )


def _weakest(report: Report, parts: Sequence[Slice], most: int) -> list[int]:
    """List the rows of the weakest segments: findings first, the small and unmeasured last."""
    weak = {each.subject for each in report.findings if each.code == "weak_segment"}

    def strength(part: Slice) -> tuple[bool, bool, bool, float]:
        value = part.metrics[report.headline].value
        return (
            part.subject not in weak,
            value is None,
            part.small,
            MEASURES[report.headline].gain(value or 0),
        )

    values = set(list(dict.fromkeys(part.value for part in sorted(parts, key=strength)))[:most])
    return [row for row, part in enumerate(parts) if part.value in values]


def _groups_that_fit(report: Report) -> int:
    return max(10, _MOST_ROWS // len(report.models))


def segments(report: Report) -> Iterator[Block]:
    if not any(model.rows for model in report.models):
        return
    for parts in tables.slices_by_column(report, "segment").values():
        total = len({part.value for part in parts})
        if total > _MOST_PLOTTED:
            yield Text(
                _(
                    "The chart shows the {shown} weakest of {total} segments.",
                    shown=_MOST_PLOTTED,
                    total=total,
                )
            )
        yield from rows(
            [overview.segments(report, [parts[row] for row in _weakest(report, parts, _MOST_PLOTTED)])], 1
        )
        shown = _groups_that_fit(report)
        remark = _(
            "These are the {shown} weakest of {total} segments; report.json has them all.",
            shown=shown,
            total=total,
        )
        yield excerpt(tables.slices(report, parts), _weakest(report, parts, shown), remark)


def time(report: Report) -> Iterator[Block]:
    for parts in tables.slices_by_column(report, "period").values():
        labels = sorted({part.value for part in parts if part.value})
        position = {label: at for at, label in enumerate(labels)}
        series = {
            model.name: {position[part.value]: part.metrics for part in report.dated_periods(model.name)}
            for model in report.models
        }
        immature = sorted({position[part.value] for part in parts if part.immature and part.value})
        compared = any(model.baseline for model in report.models)
        reference = (
            _("Each period is held against the baseline.")
            if compared
            else _(
                "PSI is held against the first period, and findings of decay against the first third of them."
            )
        )
        yield Text(
            prose(
                [
                    _psi_explained(report),
                    reference,
                    _("Shaded periods are immature: over 10% of their labels are missing.")
                    if immature
                    else "",
                ]
            )
        )
        leading = [report.headline, "psi"]
        yield from rows(trend(report, key, labels, series, HALF, immature) for key in leading)
        rest = [key for key in tables.slice_keys(report, parts) if key not in leading]
        # Models on the same rows have one event rate.
        shared = (
            {report.champion: series[report.champion]}
            if len({model.sample for model in report.models}) == 1
            else series
        )
        size = HALF if across(len(rest)) == 2 else THIRD
        charts = (
            trend(report, key, labels, shared if key == "prevalence" else series, size, immature)
            for key in rest
        )
        yield from rows(charts, across(len(rest)))
        latest = {"", *labels[-_groups_that_fit(report) :]}
        remark = _(
            "These are the latest {shown} of {total} periods; report.json has them all.",
            shown=len(latest) - 1,
            total=len(labels),
        )
        yield excerpt(
            tables.slices(report, parts),
            [row for row, part in enumerate(parts) if part.value in latest],
            remark,
        )


def baseline(report: Report) -> Iterator[Block]:
    if not any(model.baseline for model in report.models):
        return
    explained = "" if report.periods(report.champion) else _psi_explained(report)
    yield Text(prose([explained, _("Chance alone stays under PSI's noise level 19 times in 20.")]))
    yield tables.baseline(report)
    shifted = [model for model in report.models if model.baseline and model.baseline.shift]
    drawn = [model for model in shifted if model.baseline and model.baseline.histogram]
    remark = _("Only the largest terms are shown.")
    bins = []
    for table in map(tables.psi_bins, shifted):
        largest = sorted(range(len(table.records)), key=lambda row: -table.records[row]["term"])
        bins.append(excerpt(table, largest[:30], remark))
    if len(drawn) == len(shifted) == 1:
        yield from rows([half_panel(report, drawn[0], against_baseline), *bins])
    else:
        yield from panels(report, drawn, against_baseline)
        yield from rows(bins, across(len(bins)))


def history(report: Report) -> Iterator[Block]:
    if report.history is None:
        return
    results = report.history.results
    # Runs in the same second are told apart by a model's turning up again.
    runs: list[list[int]] = []
    for row, past in enumerate(results):
        if (
            not runs
            or past.created != results[runs[-1][0]].created
            or any(results[other].model == past.model for other in runs[-1])
        ):
            runs.append([])
        runs[-1].append(row)
    if len(runs) < 2:
        yield Text(_("This is the first run in the history. Later reports will show the trend."))
        return
    series: dict[str, dict[int, Metrics]] = {}
    for at, run in enumerate(runs):
        for row in run:
            series.setdefault(results[row].model, {})[at] = results[row].metrics
    labels, keys = [f"{results[run[0]].created:%Y-%m-%d}" for run in runs], tables.history_keys(report)
    if report.history.changes:
        yield tables.since_last_run(report)
    size = {1: WIDE, 2: HALF}.get(len(keys), THIRD)
    yield from rows((trend(report, key, labels, series, size) for key in keys), len(keys) or 1)
    remark = _("These are the latest {shown} of {total} runs.", shown=_MOST_RUNS, total=len(runs))
    yield excerpt(tables.runs(report), [row for run in runs[-_MOST_RUNS:] for row in run], remark)
