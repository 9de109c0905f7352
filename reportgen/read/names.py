"""What a column's name says about it, and the NAME=VALUE form of the settings."""

from collections.abc import Callable

from reportgen.read.values import fold, words
from reportgen.settings import Settings

LABEL_NAMES = ("label", "target", "y", "y_true", "truth", "actual", "obs", "outcome", "class")
_PREDICTION_WORDS = {"pred", "preds", "predict", "predicted", "prediction", "predictions"}
_SCORE_WORDS = _PREDICTION_WORDS | {
    *("score", "scores", "prob", "probs", "proba", "probas", "probability", "probabilities", "p", "pd")
}


def is_label_name(name: str) -> bool:
    return "_".join(words(name)) in (*LABEL_NAMES, "labels", "targets", "actuals")


def is_score_name(name: str) -> bool:
    return not _SCORE_WORDS.isdisjoint(words(name))


def is_prediction_name(name: str) -> bool:
    return not _PREDICTION_WORDS.isdisjoint(words(name))


def is_bookkeeping(name: str) -> bool:
    """Spot an id, a weight, or the index that pandas and R write."""
    parts = words(name)
    return (
        not parts
        or parts[0] == "unnamed"
        or not {"id", "index", "weight", "weights", "权重", "權重"}.isdisjoint(parts)
    )


def is_bound(name: str) -> bool:
    """Spot one end of an interval around a prediction."""
    return words(name)[-1:] in (["lower"], ["upper"])


def is_usual(name: str) -> bool:
    """Spot the plain names that prediction files use, as opposed to a title that mentions scores."""
    return is_label_name(name) or fold(name) == "id" or (is_score_name(name) and " " not in name.strip())


def stem(name: str) -> list[str]:
    """Keep the words that tell one model's columns from another's: `xgb` of `xgb_pred_class`."""
    return [word for word in words(name) if word not in _SCORE_WORDS and word not in LABEL_NAMES]


def split_name(text: str, exists: Callable[[str], bool]) -> tuple[str | None, str]:
    """Split NAME=VALUE, unless the whole text is something that exists."""
    splits = [(text[:at].strip(), text[at + 1 :]) for at, char in enumerate(text) if char == "=" and at]
    if not splits or exists(text):
        return None, text
    return next((split for split in splits if exists(split[1])), splits[0])


def expected_names(settings: Settings) -> set[str]:
    """Collect the column names that the settings mention, which helps to find a header."""
    models = [
        part for spec in (*settings.score, *settings.predicted) for part in (spec, spec.partition("=")[2])
    ]
    others = [settings.label, settings.weight, settings.count, settings.cluster, settings.date]
    return {fold(name) for name in (*models, *others, *settings.id, *settings.segment) if name}
