"""A column as its distinct values and one small code a row, so that text is examined once per value."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from reportgen.read.values import spell
from reportgen.sample import Codes, Floats

_BLOCK = 1 << 20
_FEW_VALUES = 16


@dataclass(frozen=True)
class Coded:
    values: pa.Array
    """Always ends with a null, so that the code -1 is a blank."""
    codes: Codes

    @cached_property
    def texts(self) -> list[str]:
        return spelled(self.values)

    def tally(self, count: Floats | None = None) -> NDArray[np.int64]:
        """Count the rows of each value."""
        return totals(self.codes, len(self.values), count)

    def counts(self, count: Floats | None = None, most: int | None = None) -> Counter[str]:
        """Count the rows of each spelling that occurs, or of the `most` commonest."""
        tally = self.tally(count)
        used = np.argsort(-tally, kind="stable")[: np.count_nonzero(tally)][:most]
        counts: Counter[str] = Counter()
        for text, rows in zip(spelled(self.values.take(used)), tally[used].tolist(), strict=True):
            counts[text] += rows
        return counts

    def mapped(self, per_value: Sequence[int] | NDArray[Any]) -> Codes:
        """Give each row the number that its value has been given."""
        numbers = np.asarray(per_value)
        return numbers.astype(code_type(int(numbers.max())))[self.codes]

    def take(self, rows: Codes) -> "Coded":
        """Pick rows, where -1 is a blank one, and forget the values that they do not use."""
        codes = self.codes[rows]
        codes[rows < 0] = len(self.values) - 1
        used = np.zeros(len(self.values), bool)
        used[codes] = used[-1] = True
        return Coded(self.values.filter(used), Coded(self.values, codes).mapped(used.cumsum() - 1))

    def filled(self, gaps: NDArray[np.bool_], other: "Coded") -> "Coded":
        """Take some rows from another column."""
        codes = np.where(gaps, other.codes.astype(np.int64) + len(self.values), self.codes)
        texts = pa.array([*self.texts, *other.texts[:-1], None], pa.string())
        return Coded(texts, codes).take(np.arange(len(codes)))


def encode(cells: pa.ChunkedArray) -> Coded:
    if cells.type == pa.null() or not len(cells):
        return blank(len(cells))
    if pa.types.is_nested(cells.type) or isinstance(cells.type, pa.BaseExtensionType):
        cells = pa.chunked_array([spelled(cells)])
    if cells.type == pa.float16():
        cells = cells.cast(pa.float32())
    chunks = (cells.unify_dictionaries() if _is_coded(cells) else pc.dictionary_encode(cells)).chunks
    values = chunks[-1].dictionary
    indices = [chunk.indices for chunk in chunks]
    if any(each.null_count for each in indices):
        indices = [each.cast(pa.int32()).fill_null(len(values)) for each in indices]
    codes = np.concatenate(indices, dtype=code_type(len(values)), casting="unsafe")
    return Coded(pa.concat_arrays([values, pa.nulls(1, values.type)]), codes)


def _is_coded(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_dictionary(cells.type))


def blank(rows: int) -> Coded:
    return Coded(pa.nulls(1, pa.string()), np.zeros(rows, np.int8))


def spelled(cells: pa.Array | pa.ChunkedArray) -> list[str]:
    if cells.type == pa.float32():  # widened first, 0.1 would read 0.10000000149
        cells = cells.cast(pa.string()).cast(pa.float64())
    return [spell(value) for value in cells.to_pylist()]


def code_type(largest: int) -> np.dtype[Any]:
    return np.min_scalar_type(-max(largest, 0) - 1)


def totals(codes: Codes, size: int, count: Floats | None = None) -> NDArray[np.int64]:
    """Count the rows with each code, in blocks because bincount widens its input to 64 bits."""
    if count is None and size <= _FEW_VALUES:
        return np.array([np.count_nonzero(codes == code) for code in range(size)])
    total = np.zeros(size, np.int64)
    step = max(_BLOCK, size)
    for start in range(0, len(codes), step):
        block = slice(start, start + step)
        total += np.bincount(codes[block], None if count is None else count[block], size).astype(np.int64)
    return total
