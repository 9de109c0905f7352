"""Columns that are the classes of one model: a shared pattern around each class's name."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from reportgen.read.outcome import Outcome
from reportgen.read.preview import Preview
from reportgen.read.values import as_number, fold, key, word_edges

CLASS = "{class}"
# The words for yes and no that are common in column names.
_SYNONYMS = ("0", "1", "true", "false", "yes", "no", "positive", "negative")


@dataclass(frozen=True)
class Family:
    pattern: str
    columns: dict[str, str]
    """By class, with any class that has a column but no rows."""
    normalised: bool


class ClassNames:
    """Recognise a class inside a column name, where tools replace its punctuation."""

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self._loose = {_loose(name): name for name in outcome.classes}

    def find(self, text: str) -> str | None:
        if text != text.strip():
            return None
        if key(text) in _SYNONYMS or self._outcome.task == "multiclass":
            return self._outcome.class_of(text) or self._loose.get(_loose(text))
        return self._loose.get(_loose(text))


def _loose(text: str) -> str:
    return key(text) if as_number(text) is not None else re.sub(r"[\s._-]", "_", fold(text))


def match_pattern(pattern: str, preview: Preview, free: Sequence[str], outcome: Outcome) -> Family:
    """Collect the columns that fit a pattern such as `p_{class}`."""
    before, _, after = pattern.partition(CLASS)
    shape = re.compile(f"{_literal(before)}(.+){_literal(after)}", re.IGNORECASE)
    names = ClassNames(outcome)
    known: dict[str, str] = {}
    unknown: dict[str, str] = {}
    for column in free:
        if found := shape.fullmatch(column.strip()):
            if name := names.find(found[1]):
                known.setdefault(name, column)
            elif preview.holds_fractions(column) or (pattern != CLASS and preview.is_within_unit(column)):
                unknown[found[1]] = column
    # Other columns of that shape are classes too only if they complete the probabilities.
    if known and unknown and preview.sum_to_one([*known.values(), *unknown.values()]):
        return Family(pattern, known | unknown, normalised=True)
    return Family(pattern, known, normalised=len(known) > 1 and preview.sum_to_one(known.values()))


def _literal(text: str) -> str:
    return r"\s+".join(map(re.escape, text.split(" ")))


def find_families(preview: Preview, free: Sequence[str], outcome: Outcome) -> list[Family]:
    """Find every pattern around a class name, the largest family first, using no column twice."""
    names = ClassNames(outcome)
    patterns: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for column in free:
        name = column.strip()
        for start, end in combinations(word_edges(name[:100]), 2):
            if names.find(name[start:end]):
                pattern = name[:start] + CLASS + name[end:]
                patterns[spelling.setdefault(fold(pattern), pattern)] += 1
    families: list[Family] = []
    for pattern in sorted(patterns, key=lambda pattern: (-patterns[pattern], len(pattern))):
        family = match_pattern(pattern, preview, free, outcome)
        columns = family.columns.values()
        if columns and all(map(preview.is_numeric, columns)):
            families.append(family)
            free = [column for column in free if column not in columns]
    return families


def covers(preview: Preview, classes: Sequence[str]) -> bool:
    """Tell whether every one of these label values has a column of its own."""
    if not 2 < len(classes) < len(preview.columns):
        return False
    families = find_families(preview, preview.columns, Outcome("multiclass", tuple(classes)))
    return any(family.normalised and family.columns.keys() >= set(classes) for family in families)
