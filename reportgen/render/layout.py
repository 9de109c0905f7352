"""Arrange a table's cells for a page."""

from collections.abc import Iterator
from typing import NamedTuple

from reportgen.render.table import Cell, Table

_MODELS_ACROSS = 4


class Grid(NamedTuple):
    header: list[Cell]
    rows: list[list[Cell]]


def grids(table: Table) -> Iterator[Grid]:
    """Give a table as it is; or, turned sideways, in as many parts as its models need."""
    cells = table.cells()
    if not table.sideways:
        header = [Cell(column.title, kind="number" if column.numeric else "text") for column in table.columns]
        yield Grid(
            header, [_without_repeat(row, above) for row, above in zip(cells, [None, *cells], strict=False)]
        )
        return
    parts = -(-len(cells) // _MODELS_ACROSS)
    each = -(-len(cells) // parts)
    names = [Cell(column.title, column.hint if parts == 1 else "", "label") for column in table.columns]
    for start in range(0, len(cells), each):
        first, *rest = map(list, zip(names, *cells[start : start + each], strict=True))
        yield Grid([Cell(""), *first[1:]], rest)


def _without_repeat(row: list[Cell], above: list[Cell] | None) -> list[Cell]:
    """Name a group of rows once."""
    repeats = above is not None and row[0] == above[0] and row[0].kind in ("text", "model")
    return [Cell(""), *row[1:]] if repeats else row
