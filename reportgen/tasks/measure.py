"""Measure a dataset: its baseline, its models, their differences and their slices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace as replace_fields
from typing import Any, NamedTuple, TypeVar

from msgspec.structs import astuple, replace

from reportgen.audit.matching import match_models
from reportgen.count.rows import Rows
from reportgen.errors import UsageError, suggest
from reportgen.metrics.stability import spread_of
from reportgen.report import Comparison, Model, Slice
from reportgen.sample import Dataset, ModelInfo
from reportgen.settings import Settings
from reportgen.tasks.baseline import against_baseline, stored_models
from reportgen.tasks.binary import Binary
from reportgen.tasks.compare import Contest, shared_measure
from reportgen.tasks.decisions import known_cutoffs, threshold_rules
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.regression import Regression
from reportgen.tasks.slices import measure_slices
from reportgen.tasks.task import Task

R = TypeVar("R", bound=Rows)

_BINARY_ONLY = ("threshold", "prevalence", "beta", "cost_fp", "cost_fn")


class Results(NamedTuple):
    models: list[Model]
    headline: str
    champion: str
    best: str | None
    comparisons: list[Comparison]
    slices: list[Slice]
    weighted: bool
    baseline_names: list[str]


def measure_dataset(dataset: Dataset[Any], settings: Settings) -> Results:
    """The one place that branches on the task."""
    names = _names(dataset.samples)
    if settings.champion is not None and settings.champion not in names:
        raise UsageError(
            f'--champion names no model "{settings.champion}". {suggest(settings.champion, names)}'
        )
    if dataset.task == "binary":
        if (prevalence := settings.prevalence) is not None:
            samples, baseline = (
                [rows.at_prevalence(prevalence) for rows in side]
                for side in (dataset.samples, dataset.baseline)
            )
            dataset = replace_fields(dataset, samples=samples, baseline=baseline)
        rules = threshold_rules(settings, names)
        if len(names) == len(earlier := _names(dataset.baseline)) == 1 and rules:
            rules[earlier[0]] = rules[names[0]]
        return _measure(Binary(settings, rules), dataset, settings)
    if option := next((name for name in _BINARY_ONLY if getattr(settings, name)), None):
        way_out = (
            "Name one class with --positive, or drop it." if dataset.task == "multiclass" else "Drop it."
        )
        raise UsageError(
            f"--{option.replace('_', '-')} is for two classes, but this is a {dataset.task} task. {way_out}"
        )
    if dataset.task == "multiclass":
        return _measure(Multiclass([str(name) for name in dataset.target.classes]), dataset, settings)
    return _measure(Regression(), dataset, settings)


def _names(samples: Sequence[Rows]) -> list[str]:
    return [model.name for rows in samples for model in rows.info.models]


def _measure(task: Task[R, Any], dataset: Dataset[R], settings: Settings) -> Results:
    names = _names(dataset.samples)
    earlier = stored_models(dataset.baseline_report, settings) if dataset.baseline_report else []
    for rows in dataset.baseline:
        earlier += [model for model, _ in _assess(task, rows, 0, {}, settings, paired=False)]
    matched = match_models(names, earlier)

    models: list[Model] = []
    slices: list[Slice] = []
    pairings: dict[str, Any] = {}
    tests = {}
    for number, rows in enumerate(dataset.samples):
        assessed = _assess(task, rows, number, matched, settings, paired=len(names) > 1)
        own = {model.name: pairing for model, pairing in assessed}
        tests[number] = task.paired_test(rows, own)
        pairings |= own
        models += (scored := [model for model, _ in assessed])
        slices += measure_slices(task, rows, scored, settings)

    champion = models[names.index(settings.champion or names[0])]
    contest = Contest(
        models,
        task.headlines,
        tests,
        lambda first, second: task.roc_order(pairings[first.name], pairings[second.name]),
        settings.tolerance,
    )
    headline = shared_measure(task.headlines, [champion])
    comparisons = contest.against(champion)
    return Results(
        models=models,
        headline=headline,
        champion=champion.name,
        best=contest.best(headline, comparisons),
        comparisons=[contest.with_roc(comparison) for comparison in comparisons],
        slices=slices,
        weighted=any(rows.weighted for rows in dataset.samples),
        baseline_names=[model.name for model in earlier],
    )


def _assess(
    task: Task[R, Any],
    rows: R,
    number: int,
    baseline: Mapping[str, Model],
    settings: Settings,
    *,
    paired: bool,
) -> list[tuple[Model, Any]]:
    """Assess a sample's models one at a time, since each one's counts can be as large as the data."""
    rows.keep_exact(
        {info.name: known_cutoffs(settings, baseline.get(info.name)) for info in rows.info.models}
    )

    def one_model(info: ModelInfo) -> tuple[Model, Any]:
        earlier = baseline.get(info.name)
        assessed = task.assess(rows, info, earlier, paired=paired)
        model = replace(
            assessed.model,
            sample=number,
            excluded=sum(astuple(rows.info.left_out)),
            left_out=rows.info.left_out,
            newest=rows.info.newest,
            cluster=rows.info.cluster_column,
            spread=None if assessed.predictions is None else spread_of(assessed.predictions, info.levels),
        )
        if earlier:
            headline = shared_measure(task.headlines, [model, earlier])
            model = against_baseline(model, assessed.predictions, earlier, headline, settings.tolerance)
        return model, assessed.pairing

    return [one_model(info) for info in rows.info.models]
