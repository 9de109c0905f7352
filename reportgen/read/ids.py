"""Ids as small integers. They are text: 007 is not 7, and every digit of a long one counts."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.read.coded import encode
from reportgen.read.numbers import decoded, is_text
from reportgen.read.values import key
from reportgen.sample import Codes

# How pandas and R write a whole number that has passed through a float.
FLOAT_SPELLING = r"^(-?(0|[1-9]\d*)\.0+|[1-9](\.\d+)?[eE]\+\d\d)$"


def id_codes(columns: Sequence[Sequence[pa.ChunkedArray]]) -> Codes:
    """Number the ids from 0, with -1 for a blank. Each key column comes as one piece per table."""
    codes = _numbered(columns[0])
    for pieces in columns[1:]:
        more = _numbered(pieces)
        pairs = codes.astype(np.int64) * (int(more.max()) + 1) + more
        codes = _numbered([pa.chunked_array([pa.array(pairs, mask=(codes < 0) | (more < 0))])])
    return codes


def plainly_unique(cells: pa.ChunkedArray) -> bool:
    """Confirm without hashing that whole-number ids do not repeat."""
    if not cells.null_count and not pa.types.is_dictionary(cells.type):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            cells[:1].cast(pa.int64())  # a failing cast still visits every row
            numbers = np.asarray(cells.cast(pa.int64()))
            return bool((numbers[1:] > numbers[:-1]).all() or np.diff(np.sort(numbers)).all())
    return False


def _numbered(pieces: Sequence[pa.ChunkedArray]) -> Codes:
    if len({piece.type for piece in pieces}) > 1 or not pa.types.is_integer(pieces[0].type):
        pieces = [_as_text(decoded(piece)) for piece in pieces]
    whole = pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pieces[0].type)
    return np.concatenate(
        [np.asarray(chunk.indices.fill_null(-1)) for chunk in pc.dictionary_encode(whole).chunks]
    )


def _as_text(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    if pa.types.is_integer(cells.type):
        return cells.cast(pa.string())
    if not is_text(cells.type):
        coded = encode(cells)
        cells = pa.chunked_array([pa.array(coded.texts).take(coded.codes)])
    text = pc.utf8_trim_whitespace(cells.cast(pa.string()))
    floats = pc.match_substring_regex(text, FLOAT_SPELLING).fill_null(False)
    if pc.any(floats).as_py():
        whole = pa.array([key(each) for each in text.filter(floats).to_pylist()], pa.string())
        text = pa.chunked_array([pc.replace_with_mask(text.combine_chunks(), floats.combine_chunks(), whole)])
    return pc.if_else(pc.equal(text, ""), None, text)
