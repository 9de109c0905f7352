"""Spell out what reading decided, as settings that decide the same again."""

from msgspec import structs

from reportgen.read.dataset import Reading
from reportgen.read.inputs import split_path
from reportgen.read.model_columns import ModelColumns
from reportgen.read.models import file_titles
from reportgen.read.values import fold
from reportgen.settings import Settings


def spell_out(settings: Settings, reading: Reading) -> Settings:
    outcome, files, earlier = reading.outcome, reading.files, reading.baseline_files
    labels = {fold(name) for side in (files, earlier) if side for name in side.labels.values()}
    settings = structs.replace(
        settings,
        label=reading.dataset.target.column if len(labels) <= 1 else None,
        positive=outcome.positive,
        task="multiclass" if outcome.against_rest else outcome.task,
    )
    by_file = [reading.models[table] for table in files.tables[: len(files.models)]]
    models = [model for own in by_file for model in own]
    baseline = [model for table in earlier.tables for model in reading.models[table]] if earlier else []
    if not set(map(_identity, baseline)) <= set(map(_identity, models)):
        return settings  # one list of models cannot serve both sides

    specs = []
    for spec, own, title in zip(settings.files, by_file, file_titles(files.models), strict=True):
        name, path = split_path(spec)
        if len(own) == 1:
            name = own[0].name
        elif any(model.name.startswith(f"{title}.") for model in own):
            name = name or title
        named = f"{name}={path}"
        specs.append(named if split_path(named) == (name, path) else spec)
    return structs.replace(
        settings,
        files=tuple(specs),
        score=tuple(_named(model, model.source) for model in models if model.source),
        predicted=tuple(_named(model, model.predicted) for model in models if model.predicted),
    )


def _identity(model: ModelColumns) -> tuple[str, str, str]:
    return model.name, fold(model.source or ""), fold(model.predicted or "")


def _named(model: ModelColumns, column: str) -> str:
    return f"{model.name}={column}"
