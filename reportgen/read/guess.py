"""Find the models in a table whose columns the user has not named."""

import shlex
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from reportgen.errors import InputError
from reportgen.read.families import CLASS, Family, find_families
from reportgen.read.model_columns import (
    ModelColumns,
    confidence_in,
    from_column,
    from_family,
    holds_levels,
    may_be_confidence,
)
from reportgen.read.names import (
    is_bookkeeping,
    is_bound,
    is_label_name,
    is_prediction_name,
    is_score_name,
    stem,
)
from reportgen.read.outcome import Outcome
from reportgen.read.preview import Preview
from reportgen.read.values import as_number, fold, is_fraction, listed, quoted, words
from reportgen.settings import Settings


def guess_models(
    preview: Preview, label: str, free: Sequence[str], outcome: Outcome, settings: Settings
) -> tuple[list[ModelColumns], list[str]]:
    """Choose among the `free` columns; also name those that looked like scores and were passed over."""
    usable = [column for column in free if not is_bookkeeping(column)]
    families = [] if outcome.task == "regression" else find_families(preview, usable, outcome)
    whole = [family for family in families if _is_one_model(family, outcome)]
    taken = {column for family in whole for column in family.columns.values()}
    predicted = [name for name in usable if name not in taken and _holds_classes(name, preview, outcome)]
    rest = [column for column in usable if column not in taken and column not in predicted]

    singles = [column for column in rest if _is_named_score(column, preview, outcome, settings)]
    singles = [column for column in singles if not is_bound(column)] or singles
    doubtful = []
    if not singles and not whole and outcome.task != "multiclass":
        singles = [column for column in rest if preview.holds_fractions(column)]
        doubtful = [column for column in rest if preview.may_hide_fractions(column)]
    if not singles and outcome.task == "regression":  # reading them will name the cell that is no number
        singles = [column for column in rest if is_score_name(column)]
    for column in singles:
        preview.find(column)  # refuses a name that two columns share
    if outcome.task == "binary":
        _refuse_doubtful(singles, families, label, preview, outcome)
        _refuse_confidence(singles, usable, label, preview, outcome)
    scored = [from_family(family, preview, outcome) for family in whole]
    scored += [from_column(column, preview, outcome, settings.levels) for column in singles]
    scored.sort(key=lambda model: preview.columns.index(model.cells[0].column))
    models = _with_classes(
        scored, predicted, cut_by_threshold=outcome.task == "binary" and bool(settings.threshold)
    )
    if not models:
        raise _no_scores(preview, free, outcome)

    used = taken | {name for model in models for name in (*model.number_columns, *model.text_columns)}
    return models, [
        column
        for column in free
        if column not in used
        and (is_score_name(column) or preview.holds_fractions(column) or column in doubtful)
    ]


def _is_one_model(family: Family, outcome: Outcome) -> bool:
    if len(family.columns) < 2:
        return False
    if family.normalised:
        return True
    # score_0 and score_1 that do not sum to 1 are two models, not two classes.
    numbered = all(as_number(name) is not None for name in family.columns)
    if outcome.task == "binary" and not outcome.against_rest and numbered:
        return False
    complete = outcome.task == "multiclass" and len(family.columns) >= len(outcome.classes)
    return family.pattern == CLASS or is_score_name(family.pattern.replace(CLASS, " ")) or complete


def _holds_classes(column: str, preview: Preview, outcome: Outcome) -> bool:
    if outcome.task == "regression" or not is_prediction_name(column):
        return False
    values = preview.values(column)
    unknown = [text for text in values if outcome.class_of(text) is None]
    plausible = not any(map(is_fraction, unknown))
    if outcome.task == "multiclass" or outcome.against_rest:
        return len(unknown) < len(values) and plausible
    is_text = not preview.is_numeric(column)
    if len(outcome.classes) < 2:
        return bool(values) and len(unknown) <= 1 and plausible and (is_text or len(unknown) < len(values))
    return len(unknown) < len(values) and (not unknown or is_text)  # a mistyped class is reported later


def _is_named_score(column: str, preview: Preview, outcome: Outcome, settings: Settings) -> bool:
    if holds_levels(column, preview, settings.levels):
        return True
    if not is_score_name(column):
        return False
    if (vectors := preview.vectors(column)) is not None:
        return outcome.task != "regression" and "raw" not in stem(column) and not (vectors < 0).any()
    if outcome.task == "multiclass" or (outcome.against_rest and confidence_in(column, preview, outcome)):
        return False
    return preview.is_numeric(column)


def _refuse_doubtful(
    singles: list[str], families: list[Family], label: str, preview: Preview, outcome: Outcome
) -> None:
    """Stop where a column may well score the wrong class."""
    event = quoted(outcome.positive or "")
    fractions = [column for column in singles if preview.holds_fractions(column)][:20]
    for group in [*combinations(fractions, 2), *([fractions] if len(fractions) > 2 else [])]:
        if preview.sum_to_one(group) and len(set(preview.finite(group[0]))) > 1:
            raise InputError(
                f"{listed(map(quoted, group))} in {preview.name} sum to 1, like one model's classes. "
                f"Which scores {event}?\n"
                f"Say so with --score, for example: --score {shlex.quote(group[-1])}"
            )
    for family in families:
        [(name, column), *others] = family.columns.items()
        spelled_out = as_number(name) is None and fold(name) in fold(column)
        plain = spelled_out or set(stem(family.pattern.replace(CLASS, " "))) <= set(words(label))
        if column in singles and not others and plain and name != outcome.positive:
            argument = shlex.quote(column)
            raise InputError(
                f"{quoted(column)} in {preview.name} seems to score {quoted(name)}, but the event is "
                f"{event}.\nIf so, say --score {argument} --reverse {argument}; if not, --score {argument}"
            )


def _refuse_confidence(
    singles: list[str], usable: list[str], label: str, preview: Preview, outcome: Outcome
) -> None:
    """Stop where a score may belong to whichever class was predicted, under other names than PyCaret's."""
    # PyCaret 2 calls its predictions Label and Score, so the true outcome is then some other column.
    is_mistaken = label == "Label" and singles == ["Score"]
    decisions = [
        column
        for column in usable
        if (is_mistaken or is_prediction_name(column) or is_label_name(column))
        and column not in singles
        and set(map(outcome.class_of, preview.values(column))) <= set(outcome.classes)
    ]
    for column in singles if decisions else ():
        doubts = (may_be_confidence(column, each, preview, outcome) for each in decisions)
        if all(doubts) and not confidence_in(column, preview, outcome):
            predicted = label if is_mistaken else decisions[0]
            raise InputError(
                f"{quoted(column)} in {preview.name} is never under a half, like the confidence in the class "
                f"that {quoted(predicted)} predicts.\nIf so, rename the two to prediction_score (0 to 1) and "
                f"prediction_label; if it scores the event, say --score {shlex.quote(column)}"
            )


def _with_classes(
    scored: list[ModelColumns], predicted: list[str], cut_by_threshold: bool
) -> list[ModelColumns]:
    """Give each column of predicted classes to its scores; one without any is a model of its own."""
    models = list(scored)
    for column in predicted:
        owners = [
            at
            for at, model in enumerate(scored)
            if len(scored) == len(predicted) == 1
            or stem((model.source or "").replace(CLASS, " ")) == stem(column)
        ] or [at for at, model in enumerate(scored) if stem(column) and stem(model.name)[:1] == stem(column)]
        if len(owners) != 1 or models[owners[0]].predicted:
            models.append(ModelColumns(column, predicted=column))
        elif not cut_by_threshold:
            owner = models[owners[0]]
            models[owners[0]] = replace(
                owner, predicted=column, name=column if owner.source == CLASS else owner.name
            )
    return models


def _no_scores(preview: Preview, free: Sequence[str], outcome: Outcome) -> InputError:
    columns = [quoted(column) for column in free if column]
    has = f"It also has {listed(columns, most=20)}." if columns else "It has no other column."
    how = {
        "binary": "--score COL (with --levels for text grades), or --predicted COL for predicted classes",
        "multiclass": f"--score 'PREFIX{CLASS}' for a column per class, or --predicted COL",
        "regression": "--score COL",
    }[outcome.task]
    classes = f" of {listed(map(quoted, outcome.classes))}" if outcome.task == "multiclass" else ""
    likely = [name for name in free if not is_bookkeeping(name) and preview.is_numeric(name)]
    likely = [name for name in likely if (preview.finite(name) % 1).any()] or likely
    example = " ".join(f"--score {shlex.quote(name)}" for name in likely[:8])
    if example and outcome.task != "multiclass":
        how += f", for example: {example}"
    elif example and None not in map(as_number, outcome.classes):
        how += f". If the label is a quantity, say: --task regression {example}"
    else:
        how += "."
    return InputError(
        f"which column of {preview.name} holds the predictions{classes}? {has}\nSay so with {how}"
    )
