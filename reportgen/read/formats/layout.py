"""Find the table in a sheet of cells: its header below any title, and its end above any totals."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from reportgen.errors import InputError
from reportgen.read.names import is_usual
from reportgen.read.values import as_number, fold, is_whole

Row = Sequence[str]
HEADER_WITHIN = 50

_TOTAL = re.compile(
    r"((grand |sub)?totals?|totale|sum|summe|gesamt|mean|average|合计|合計|总计|總計)( ?\(.*\))?:?"
)


def is_blank(row: Row) -> bool:
    return not "".join(row).strip()


def familiar_names(row: Row, expected: Collection[str]) -> int:
    """Count the cells that name a column which the settings mention, or which is usually there."""
    # A single letter is as likely to be a label, as in y and n.
    return len({cell for cell in row if fold(cell) in expected or (len(cell) > 1 and is_usual(cell))})


def find_header(rows: Sequence[Row], expected: Collection[str]) -> int:
    """Pick the first of the rows that look most like a header. No row may be blank."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    times = Counter(cell for row in rows for cell in enumerate(row))  # a name, unlike a value, occurs once
    usual = Counter(reversed(filled)).most_common(1)[0][0]

    def likeness(at: int) -> tuple[bool, int, bool]:
        row = rows[at]
        if _has_fraction(row):
            return False, 0, True
        unnamed_index = not row[0].strip() or len(row) < len(rows[-1])
        once = [cell for column, cell in enumerate(row) if times[column, cell] == 1]
        wide = filled[at] >= min(usual, 2) or unnamed_index
        return wide, familiar_names(once, expected), filled[at] + unnamed_index >= usual

    return max(range(min(len(rows), HEADER_WITHIN)), key=likeness)


def require_names(name: str, header: Row, expected: Collection[str]) -> None:
    if _has_fraction(header) and not familiar_names(header, expected):
        raise InputError(f"{name} has no header row.\nAdd a first line that names the columns.")


def _has_fraction(row: Row) -> bool:
    return any(as_number(cell) is not None and not is_whole(cell) for cell in row)


def is_totals(row: Row, others: Sequence[Row]) -> bool:
    """Tell a totals row from data that happens to hold a word such as "total"."""
    marks = [at for at, cell in enumerate(row) if _TOTAL.fullmatch(fold(cell))]
    if not marks or not others:
        return False
    columns = [[other[at] for other in others if at < len(other)] for at in range(len(others[0]))]
    if marks[0] >= len(columns) or fold(row[marks[0]]) in map(fold, columns[marks[0]]):
        return False
    return len(row) < len(columns) or any(map(_stands_out, row, columns))


def _stands_out(cell: str, column: Row) -> bool:
    """Spot a gap in a full column, a word among numbers, or a number as large as their sum."""
    if not cell.strip():
        return all(other.strip() for other in column)
    numbers = [number for other in column if (number := as_number(other)) is not None]
    if 2 * len(numbers) <= len(column):
        return False
    number = as_number(cell)
    return bool(_TOTAL.fullmatch(fold(cell))) if number is None else max(numbers) < sum(numbers) <= number
