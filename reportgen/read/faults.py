"""The errors for bad and missing cells. A `place` reads like "scores.csv, line 7"."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from reportgen.errors import InputError
from reportgen.read.numbers import WITH_COMMA, WITH_POINT
from reportgen.read.outcome import Outcome
from reportgen.read.values import fold, listed, quoted, rows_text


def not_a_number(place: str, column: str, text: str) -> InputError:
    if re.match(WITH_POINT, text, re.ASCII) or re.match(WITH_COMMA, text, re.ASCII):
        if re.search(r"[eE]\+?\d{3}", text) is None:
            return _bad(
                place,
                column,
                f"{quoted(text)}, whose decimal mark or scale is in doubt",
                "Write the column with one decimal mark, no thousands separators, and % on all or none.",
            )
    elif fold(text).lstrip("+-") not in ("inf", "infinity"):
        return _bad(
            place, column, f"{quoted(text)}, which is not a number", "Correct it, or leave the cell empty."
        )
    return _bad(place, column, f"{quoted(text)}, which is infinite", "Correct it, or leave the cell empty.")


def not_a_class(place: str, column: str, text: str, outcome: Outcome) -> InputError:
    classes = listed(map(quoted, outcome.classes))
    advice = "Correct it, or drop such rows with --where. If the column holds scores, name it with --score."
    return _bad(place, column, f"{quoted(text)}, but the classes are {classes}", advice)


def not_a_level(place: str, column: str, text: str, levels: Sequence[str]) -> InputError:
    return _bad(place, column, f"{quoted(text)}, but the levels are {listed(levels)}", "Add it to --levels.")


def not_a_probability(place: str, column: str, text: str) -> InputError:
    what = f"{quoted(text)}, but it is read as the probability of the predicted class"
    return _bad(place, column, what, "If it is a score for the event, rename the column.")


def is_bad_weight(values: Any, option: str) -> Any:
    """Mark the bad values of an array, or of a Spark column."""
    return values < 0 if option == "--weight" else (values < 0) | (values % 1 > 0) | (values > 2**53)


def bad_weight(place: str, column: str, text: str, option: str) -> InputError:
    kind = "whole number" if option == "--count" else "number"
    return _bad(
        place,
        column,
        quoted(text) if text else "nothing",
        f"{option} needs a {kind}, 0 or more, in every row.",
    )


def check_unscored(unscored: Mapping[str, int], rows: int, limit: float, labelled: bool = True) -> None:
    """Refuse a model that skips so many rows that the others' results would change with it."""
    name = max(unscored, key=unscored.__getitem__)
    share = unscored[name] / rows
    if share > limit:
        enough = math.ceil(round(share * 100, 9)) / 100
        way_out = f"allow that with --max-missing {enough:g}" if share < 1 else "check --score and --id"
        raise InputError(
            f"{quoted(name)} has no prediction for {unscored[name]:,} of the {rows_text(rows)}"
            f"{' with a label' if labelled else ''} ({share:.1%}), and the limit is {limit * 100:g}%.\n"
            f"Such rows are left out for every model. Score them, or {way_out}"
        )


def none_scored(name: str) -> InputError:
    return InputError(f"no row of {name} has both a label and a prediction from every model.")


def all_weightless(name: str, option: str) -> InputError:
    return InputError(f"no row of {name} is left: {option} is 0 in all of them.")


def none_kept(name: str, option: str) -> InputError:
    return InputError(f"no row of {name} is left after {option}.")


def no_baseline_rows(name: str) -> InputError:
    return InputError(f"no row of {name} meets every --baseline-where.")


def one_unit(column: str) -> InputError:
    return InputError(f"--cluster needs at least two units, and {quoted(column)} has one value.")


def blank_labels(column: str, name: str) -> InputError:
    return InputError(
        f"{quoted(column)} in {name} holds no label for these rows.\n"
        "Take the labels from another file with --truth, or give a --baseline for a stability report."
    )


def no_final_labels(column: str) -> InputError:
    return InputError(
        f"no label is final: every period of {quoted(column)} lacks over 10% of its labels, or comes after "
        "--outcomes-through.\nDrop --date, drop unlabelled rows with --where 'LABEL!=', or give a --baseline "
        "for a stability report."
    )


def _bad(place: str, column: str, what: str, advice: str) -> InputError:
    return InputError(f"{place}: {quoted(column)} holds {what}.\n{advice}")
