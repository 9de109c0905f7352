"""Rows drawn from one or more aligned tables, whose columns are fetched by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from reportgen.errors import InputError
from reportgen.read.coded import Coded, blank
from reportgen.read.conditions import parse_conditions
from reportgen.read.faults import not_a_number
from reportgen.read.preview import Preview, no_column
from reportgen.read.table import Table
from reportgen.read.values import listed
from reportgen.sample import Codes, Floats

Mask = NDArray[np.bool_]
Column = list[tuple[Table, str]]
"""One column, in each of the tables that have it. The first that has a row gives its value."""


@dataclass(frozen=True)
class Rows:
    picks: dict[Table, Codes | None]
    """Each row's position in each table, or -1; None for all of a table's rows in order."""
    size: int
    label: Column
    joined: bool = False
    witness: Codes | None = None
    """Where several tables have labels, which of them gives each row's."""

    @property
    def name(self) -> str:
        return listed(table.name for table in self.picks)

    @property
    def previews(self) -> list[Preview]:
        return [table.preview for table in self.picks]

    def find(self, wanted: str) -> Column:
        return [(table, name) for table in self.picks if (name := table.preview.find(wanted)) is not None]

    def require(self, wanted: str, option: str) -> Column:
        if column := self.find(wanted):
            return column
        raise no_column(wanted, option, self.previews)

    def select(self, keep: Mask) -> "Rows":
        if keep.all():
            return self
        kept = np.flatnonzero(keep)
        picks = {table: kept if pick is None else pick[kept] for table, pick in self.picks.items()}
        witness = None if self.witness is None else self.witness[kept]
        return replace(self, picks=dict(picks), size=len(kept), witness=witness)

    def matching(self, texts: Sequence[str], option: str) -> Mask:
        """Find the rows that meet every one of some conditions."""
        keep = np.ones(self.size, bool)
        for condition in parse_conditions(texts, self.previews):
            coded = self.coded(self.require(condition.column, option))
            condition.require_match(coded.texts, option, self.name)
            keep &= np.array(condition.keeps(coded.texts))[coded.codes]
        return keep

    def coded(self, column: Column, as_days: bool = False) -> Coded:
        result = None
        for table, name, gaps in self._sources(column):
            own, pick = table.coded(name, as_days), self.picks[table]
            own = own if pick is None else own.take(pick)
            result = own if result is None or gaps is None else result.filled(gaps, own)
        return result or blank(self.size)

    def numbers(self, column: Column, element: int | None = None) -> Floats:
        """Give a column's floats, with NaN where one is missing. Anything else is an error."""
        values = self.unchecked(column, element)
        with np.errstate(all="ignore"):
            if not np.isfinite(values.sum()):
                self.refuse(column, np.isinf(values), not_a_number)
        return values

    def repeats(self, count: str | None) -> Floats | None:
        """Say how many rows each row stands for, taking a blank as 1 until it is known to matter."""
        column = self.find(count) if count else []
        return np.nan_to_num(self.numbers(column), nan=1) if column else None

    def unchecked(self, column: Column, element: int | None = None) -> Floats:
        result = None
        for table, name, gaps in self._sources(column):
            own, pick = table.numbers(name), self.picks[table]
            if own.ndim > 1:
                own = np.full(len(own), np.inf) if element is None else own[:, element]
            if pick is not None:
                own = own[pick]
                own[pick < 0] = np.nan
            result = own if result is None or gaps is None else np.where(gaps, own, result)
        return np.full(self.size, np.nan) if result is None else result

    def refuse(self, column: Column, bad: Mask, error: Callable[[str, str, str], InputError]) -> None:
        """Raise an error for the first bad row, if any, from its place, its column and its text."""
        if bad.any():
            table, name, row = self.locate(column, int(bad.argmax()))
            if row < 0:
                raise error(f"{table.name}, which lacks a row that another file has", name, "")
            raise error(table.place(row), name, table.text(name, row))

    def locate(self, column: Column, row: int) -> tuple[Table, str, int]:
        found = [
            (table, name, row if (pick := self.picks[table]) is None else int(pick[row]))
            for table, name in column
        ]
        return max(found, key=lambda each: each[2] >= 0)

    def _sources(self, column: Column) -> Iterator[tuple[Table, str, Mask | None]]:
        """Go through a column's tables, each with the rows that it must supply."""
        if column is self.label and self.witness is not None:
            yield from ((*column[at], self.witness == at) for at in range(self.witness.max(initial=0) + 1))
            return
        gaps = None
        for table, name in column:
            yield table, name, gaps
            pick = self.picks[table]
            if pick is None:
                return
            gaps = pick < 0 if gaps is None else gaps & (pick < 0)
            if not gaps.any():
                return
