"""From a column's distinct values to calendar days. A time of day and its zone are ignored."""

import datetime as dt
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.errors import InputError, UsageError
from reportgen.read.coded import spelled
from reportgen.read.numbers import is_text
from reportgen.read.values import MISSING, fold, is_missing, key, quoted
from reportgen.report import Choice

Days = NDArray[np.datetime64]

TIME_OF_DAY = r"(?i)[T ,:]+\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([AP]M)?\s*(Z|UTC|GMT)?([+-]\d\d(:?\d\d)?)?$"
_EXCEL_SERIAL = re.compile(r"[2-7]\d{4}([.,]\d+)?")
_EXCEL_EPOCH = dt.date(1899, 12, 30)
_SHAPES = {
    r"\d{4} \d\d? \d\d?": "%Y %m %d",
    r"\d{4} \d\d?": "%Y %m",
    r"\d\d? \d{4}": "%m %Y",
    r"(19|20)\d{6}": "%Y%m%d",
    r"(19|20)\d{4}": "%Y%m",
    r"\d\d? [a-z]+ \d{4}": "%d %b %Y",
    r"\d\d? [a-z]+ \d\d": "%d %b %y",
    r"[a-z]+ \d\d? \d{4}": "%b %d %Y",
    r"\d{4} [a-z]+ \d\d?": "%Y %b %d",
    r"[a-z]+ \d{4}": "%b %Y",
}
_UNORDERED = re.compile(r"\d\d? \d\d? (\d{4}|\d\d)")
_ORDERS = {
    "day_first": ("%d %m %Y", "%d %m %y"),
    "month_first": ("%m %d %Y", "%m %d %y"),
    "year_first": ("%y %m %d",),
}


def calendar_days(stamps: pa.ChunkedArray) -> pa.ChunkedArray:
    """Reduce timestamps to the day on their own clock; leave other columns as they are."""
    if pa.types.is_timestamp(stamps.type):
        return (pc.local_timestamp(stamps) if stamps.type.tz else stamps).cast(pa.date32())
    return stamps


def parse_days(
    column: str, values: pa.Array, date_format: str | None, locate: Callable[[int], str]
) -> tuple[Days, list[Choice]]:
    """Give each distinct value its day, or NaT. `locate` says where the value at a position occurs."""
    values = calendar_days(values)
    if pa.types.is_date(values.type):
        return _as_days(values), []
    text = pc.utf8_trim_whitespace(
        values.cast(pa.string()) if is_text(values.type) else pa.array(spelled(values))
    )
    text = pc.if_else(pc.is_in(pc.ascii_lower(text), pa.array([*MISSING, "nat"])), None, text)
    if date_format is None and pc.all(pc.match_substring_regex(text, r"^\d{4}-\d\d-\d\d($|[T ]\d)")).as_py():
        with suppress(pa.ArrowInvalid):
            return _as_days(pc.utf8_slice_codeunits(text, 0, 10)), []

    untimed = text if is_timed(date_format) else pc.replace_substring_regex(text, TIME_OF_DAY, "")
    dates = untimed.fill_null("").dictionary_encode()
    texts, positions = dates.dictionary.to_pylist(), np.asarray(dates.indices)
    days, choices = (_by_format(texts, date_format), []) if date_format else _by_shape(column, texts)
    for at in np.flatnonzero(np.isnat(days)):
        if texts[at]:
            first = int((positions == at).argmax())
            form = f"a date like {date_format}" if date_format else "a date"
            value = quoted(text[first].as_py())
            raise InputError(
                f"{locate(first)}: {quoted(column)} holds {value}, which is not {form}.\n"
                "Correct it, or give the column's form, for example: --date-format %d/%m/%Y"
            )
    return days[positions], choices


def is_timed(date_format: str | None) -> bool:
    return re.search("%[HIXc]", date_format or "") is not None


def _as_days(values: pa.Array) -> Days:
    return np.asarray(values.cast(pa.date32()), "datetime64[D]")


def _by_format(texts: Sequence[str], date_format: str) -> Days:
    import pandas as pd

    try:
        if "%z" in date_format.lower():  # pandas refuses mixed offsets unless it may move them to UTC
            return np.array([_parse(text, [date_format]) for text in texts], "datetime64[D]")
        return (
            pd.to_datetime(list(texts), format=date_format, errors="coerce")
            .to_numpy()
            .astype("datetime64[D]")
        )
    except (ValueError, re.error) as error:
        raise UsageError(f"--date-format {date_format} is not a format such as %d/%m/%Y: {error}.") from error


def _by_shape(column: str, texts: Sequence[str]) -> tuple[Days, list[Choice]]:
    days = np.full(len(texts), np.datetime64("NaT", "D"))
    unordered: dict[int, str] = {}
    choices = []
    for at, text in enumerate(texts):
        plain = _plain(text)
        if _EXCEL_SERIAL.fullmatch(text):
            days[at] = _EXCEL_EPOCH + dt.timedelta(int(text[:5]))
            choices = [Choice("excel_dates", {"column": column})]
        elif _UNORDERED.fullmatch(plain):
            unordered[at] = plain
        elif day := _parse(plain, [form for shape, form in _SHAPES.items() if re.fullmatch(shape, plain)]):
            days[at] = day
        elif not is_missing(text):
            days[list(unordered)] = _EXCEL_EPOCH  # so that only this value is reported
            return days, []
    if unordered:
        order, days[list(unordered)] = _by_order(column, list(unordered.values()), texts[min(unordered)])
        choices.append(Choice("date_order", {"column": column, "order": order}))
    return days, choices


def _plain(text: str) -> str:
    """Reduce a date to numbers and a three-letter month, with single spaces between them."""
    if re.fullmatch(r"\d{6,8}\.0+", text):
        return key(text)
    parts = re.findall(r"\d+|[a-z]+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", fold(text)))
    return " ".join(part if part.isdigit() else part[:3] for part in parts)


def _by_order(column: str, texts: Sequence[str], example: str) -> tuple[str, Days]:
    """Take the one order of day, month and year that reads every value, or else the most."""
    readings = {order: [_parse(text, forms) for text in texts] for order, forms in _ORDERS.items()}
    best = min(readings, key=lambda order: readings[order].count(None))
    if any(None not in days and days != readings[best] for days in readings.values()):
        mark = next(char for char in example if not char.isdigit())
        year = "%Y" if re.search(r"\d{4}", example) else "%y"
        raise InputError(
            f"which part of {quoted(example)} in {quoted(column)} is the day? No value settles it.\n"
            f"Say so with --date-format '%d{mark}%m{mark}{year}' or --date-format '%m{mark}%d{mark}{year}'"
        )
    return best, np.array(readings[best], "datetime64[D]")


def _parse(text: str, forms: Sequence[str]) -> dt.date | None:
    for form in forms:
        with suppress(ValueError):
            return dt.datetime.strptime(text, form).date()
    return None
