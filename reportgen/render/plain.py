"""Make a user's text fit for a place that holds one line: a header, a table cell, an XML attribute."""

import re

_BREAKS = re.compile("[\t-\r\x85\u2028\u2029]+")
# XML cannot hold most of these, and direction overrides could disguise a name.
_UNFIT = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    return _UNFIT.sub("\N{REPLACEMENT CHARACTER}", _BREAKS.sub(" ", text)).strip()


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
