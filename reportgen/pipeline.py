"""A run, stage by stage."""

import datetime as dt
import os
from dataclasses import replace
from typing import Any

from reportgen.audit.findings import with_findings
from reportgen.count.local import LocalRows
from reportgen.errors import UsageError
from reportgen.read import read_dataset
from reportgen.render.style import style_of
from reportgen.report import Provenance, Report
from reportgen.sample import Dataset
from reportgen.settings import Settings
from reportgen.tasks.measure import measure_dataset
from reportgen.version import VERSION


def evaluate(settings: Settings, frame: object | None = None) -> Report:
    """Read, count, measure and audit. Nothing is written."""
    style, created = style_of(settings), _now()
    dataset = _read(settings, frame)
    results = measure_dataset(dataset, settings)
    report = Report(
        task=dataset.task,
        target=dataset.target,
        headline=results.headline,
        champion=results.champion,
        best=results.best,
        weighted=results.weighted,
        models=results.models,
        comparisons=results.comparisons,
        slices=results.slices,
        tolerances=settings.tolerance,
        style=style,
        provenance=Provenance(
            VERSION, created, list(dataset.inputs), settings.shaping_results(), list(dataset.choices)
        ),
    )
    return with_findings(report, results.baseline_names)


def _read(settings: Settings, frame: object | None) -> Dataset[Any]:
    dataset: Dataset[Any] = read_dataset(settings, frame)
    samples, baseline = (
        [LocalRows(sample) for sample in side] for side in (dataset.samples, dataset.baseline)
    )
    return replace(dataset, samples=samples, baseline=baseline)


def _now() -> dt.datetime:
    """Give the time of the run, which SOURCE_DATE_EPOCH fixes for repeatable output."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return dt.datetime.now(dt.UTC).replace(microsecond=0)
    try:
        return dt.datetime.fromtimestamp(int(epoch), dt.UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise UsageError(f'SOURCE_DATE_EPOCH must be whole seconds since 1970, not "{epoch}".') from error
