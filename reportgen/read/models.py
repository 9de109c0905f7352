"""Which models each file holds, and what they are called."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from reportgen.errors import InputError, UsageError, suggest
from reportgen.read.conditions import parse_conditions
from reportgen.read.families import CLASS, match_pattern
from reportgen.read.guess import guess_models
from reportgen.read.model_columns import ModelColumns, from_column, from_family
from reportgen.read.names import is_bookkeeping, is_label_name, split_name
from reportgen.read.outcome import Outcome
from reportgen.read.preview import Preview, no_column
from reportgen.read.values import fold, key, quoted
from reportgen.report import Choice
from reportgen.sample import ModelInfo
from reportgen.settings import Settings

MAX_MODELS = 100


@dataclass(frozen=True)
class ModelFile:
    preview: Preview
    name: str | None = None
    """The NAME of NAME=FILE."""
    label: str | None = None


class Request(NamedTuple):
    """One --score or --predicted."""

    option: str
    name: str | None
    column: str


def choose_models(
    files: Sequence[ModelFile], outcome: Outcome, settings: Settings, current: Sequence[ModelFile] = ()
) -> tuple[list[list[ModelColumns]], list[Choice]]:
    """List each file's models. Baseline files, which come with the `current` ones, may lack some."""
    requests = _requests_by_file(files, settings, current)
    found: list[list[ModelColumns]] = []
    passed_over: list[str] = []
    for file, own in zip(files, requests, strict=True):
        free = _free_columns(file, settings)
        if own:
            found.append(_requested(own, file, free, outcome, settings))
        else:
            models, others = guess_models(
                file.preview, file.label or settings.label or "", free, outcome, settings
            )
            found.append(models)
            passed_over += others
    found = _named(found, files)
    if (total := sum(map(len, found))) > MAX_MODELS:
        raise InputError(
            f"there are {total:,} models, and the limit is {MAX_MODELS}.\n"
            "Choose some with --score; if the columns are one model's classes, say --task multiclass."
        )
    guessed = [model for models, own in zip(found, requests, strict=True) if not own for model in models]
    choices = [choice for model in guessed for choice in _describe(model)]
    choices += [
        Choice("flipped", {"column": model.source, "predicted": model.confidence_in})
        for models in found
        for model in models
        if model.confidence_in
    ]
    if passed_over:
        choices.append(Choice("passed_over", {"columns": list(dict.fromkeys(passed_over))}))
    return found, choices


def _free_columns(file: ModelFile, settings: Settings) -> list[str]:
    """List the columns that have no other job."""
    conditions = parse_conditions((*settings.where, *settings.baseline_where), [file.preview])
    roles = [
        settings.weight,
        settings.count,
        settings.cluster,
        settings.date,
        *settings.id,
        *settings.segment,
    ]
    roles += [each.column for each in conditions if not each.negated]
    taken = {file.label, *(file.preview.find(name) for name in roles if name)}
    free = [column for column in file.preview.columns if column not in taken]
    if not settings.truth:
        return free
    # A column named like the label is a copy of it, unless there is nothing else, as in a Kaggle submission.
    others = [name for name in free if not is_label_name(name) and fold(name) != fold(settings.label or "")]
    return free if all(map(is_bookkeeping, others)) else others


def _requests_by_file(
    files: Sequence[ModelFile], settings: Settings, current: Sequence[ModelFile] = ()
) -> list[list[Request]]:
    """Hand each --score and --predicted to the file that it names, or else to those with its column."""
    previews = [file.preview for file in files]

    def exists(text: str) -> bool:
        return any(preview.find(text) or _fits(text, preview) for preview in previews)

    requests = [
        Request(option, *split_name(text, exists))
        for option, texts in (("--score", settings.score), ("--predicted", settings.predicted))
        for text in dict.fromkeys(texts)
    ]
    several = max(len(files), len(current)) > 1
    titles = [
        file.name or (title if several else None)
        for file, title in zip(files, file_titles(files), strict=True)
    ]
    # Where current files share a column name, only its name tells whose baseline a file is.
    uses = Counter((request.option, fold(request.column)) for request in requests)
    shared = [
        request for request in requests if len(current) > 1 and uses[request.option, fold(request.column)] > 1
    ]
    general = [
        each for each in requests if each not in shared and not any(_owns(title, each) for title in titles)
    ]

    by_file = []
    for preview, title in zip(previews, titles, strict=True):
        own = [request for request in requests if _owns(title, request)]
        overridden = {request.option for request in own}
        offered = [request for request in general if request.name or request.option not in overridden]
        present = [each for each in offered if preview.find(each.column) or _fits(each.column, preview)]
        if offered and not own and not present:
            raise no_column(offered[0].column, offered[0].option, [preview])
        by_file.append([request for request in requests if request in own or request in present])
    for request in requests:
        if not current and not any(request in own for own in by_file):
            raise no_column(request.column, request.option, previews)
    return by_file


def file_titles(files: Sequence[ModelFile]) -> list[str]:
    """Name files by their stems, or by their folders where the stems are the same."""
    paths = [Path(file.preview.name).absolute() for file in files]
    stems = [
        re.sub(r"(\.[A-Za-z]\w*)?(\.gz|\.zst)?$", "", path.name, flags=re.I) or path.name for path in paths
    ]
    return [
        stem if stems.count(stem) == 1 else path.parent.name for stem, path in zip(stems, paths, strict=True)
    ]


def model_infos(models: Sequence[ModelColumns], settings: Settings) -> tuple[ModelInfo, ...]:
    return tuple(ModelInfo(model.name, model.name in settings.reverse, model.levels) for model in models)


def check_model_settings(models: Sequence[ModelColumns], outcome: Outcome, settings: Settings) -> None:
    """Refuse a --reverse or --levels that would have no effect."""
    if (settings.reverse or settings.levels) and outcome.task != "binary":
        option = "--reverse" if settings.reverse else "--levels"
        raise UsageError(f"{option} needs a binary task, and this one is {outcome.task}.")
    by_name = {model.name: model for model in models}
    for name in settings.reverse:
        if name not in by_name:
            raise UsageError(f"--reverse names no model: {quoted(name)}. {suggest(name, by_name)}")
        if by_name[name].score is None:
            raise UsageError(f"--reverse needs scores, and {quoted(name)} has only predicted classes.")
    if len({key(level) for level in settings.levels}) < len(settings.levels):
        raise UsageError("--levels names a level twice.")
    if settings.levels and not any(model.levels for model in models):
        raise UsageError("no score column holds the values of --levels. Name the column with --score.")


def _fits(pattern: str, preview: Preview) -> bool:
    before, found, after = fold(pattern).partition(CLASS)
    return bool(found) and any(
        name.startswith(before) and name.endswith(after) for name in map(fold, preview.columns)
    )


def _owns(title: str | None, request: Request) -> bool:
    return title is not None and request.name in (title, f"{title}.{request.column}")


def _requested(
    requests: list[Request], file: ModelFile, free: list[str], outcome: Outcome, settings: Settings
) -> list[ModelColumns]:
    preview = file.preview
    alone = file.name is not None and len({request.option for request in requests}) == len(requests)
    models: dict[str, ModelColumns] = {}
    for option, name, wanted in requests:
        column = preview.find(wanted)
        if column is None and option == "--score" and CLASS in wanted and outcome.task != "regression":
            model = from_family(match_pattern(wanted, preview, free, outcome), preview, outcome)
        elif column is None:
            raise no_column(wanted, option, [preview])
        elif column == file.label:
            raise UsageError(f"{quoted(column)} is the label, so it cannot be {option} too. Check --label.")
        elif option == "--score" or outcome.task == "regression":
            model = from_column(column, preview, outcome, settings.levels)
        else:
            model = ModelColumns(column, predicted=column)
        name = name or (file.name if alone else None)
        model = replace(model, name=name or model.name, named=name is not None)
        if earlier := models.get(model.name):
            if earlier.predicted or model.source:
                raise _same_name(model.name)
            model = replace(earlier, predicted=model.predicted)
        models[model.name] = model
    return list(models.values())


def _named(found: list[list[ModelColumns]], files: Sequence[ModelFile]) -> list[list[ModelColumns]]:
    by_file = len(files) > 1 and all(len(models) == 1 for models in found)
    uses = Counter(model.name for models in found for model in models)

    def name(model: ModelColumns, file: ModelFile, title: str, alone: bool) -> str:
        if model.named and uses[model.name] == 1:
            return model.name
        if alone and (file.name or by_file):
            return file.name or title
        return f"{file.name or title}.{model.name}" if file.name or uses[model.name] > 1 else model.name

    named = [
        [replace(model, name=name(model, file, title, len(models) == 1)) for model in models]
        for models, file, title in zip(found, files, file_titles(files), strict=True)
    ]
    commonest, times = Counter(model.name for models in named for model in models).most_common(1)[0]
    if times > 1:
        raise _same_name(commonest)
    return named


def _same_name(name: str) -> UsageError:
    return UsageError(f"two models are named {quoted(name)}.\nName each with NAME=FILE or --score NAME=COL.")


def _describe(model: ModelColumns) -> list[Choice]:
    columns = {"score": model.source, "predicted": model.predicted}
    return [
        Choice("class_columns", {"model": model.name})
        if column == CLASS
        else Choice(code, {"model": model.name, "column": column})
        for code, column in columns.items()
        if column
    ]
