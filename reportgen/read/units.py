"""The unit that repeats across rows, such as a customer."""

import numpy as np
import pyarrow as pa

from reportgen.read.faults import one_unit
from reportgen.read.ids import id_codes, plainly_unique
from reportgen.read.joins import id_names
from reportgen.read.rows import Column, Rows
from reportgen.sample import Codes
from reportgen.settings import Settings

MIN_CLUSTERS = 30


def is_default_cluster(distinct_ids: int, rows_with_id: int) -> bool:
    return MIN_CLUSTERS <= distinct_ids < rows_with_id


def given_units(rows: Rows, column: Column) -> Codes:
    coded = rows.coded(column)
    units = _renumbered(coded.mapped(id_codes([[pa.chunked_array([coded.values])]])))
    if not units.any():
        raise one_unit(column[0][1])
    return units


def repeating_id(rows: Rows, settings: Settings) -> tuple[str | None, Codes | None]:
    """Name and number an id that repeats. In a join, none can."""
    for table, pick in () if rows.joined else rows.picks.items():
        names = id_names(table.preview, settings)
        columns = [table.cells(name, keep=bool(settings.baseline_where)) for name in names]
        if not columns or any(map(plainly_unique, columns)):
            continue
        codes = id_codes([[cells if pick is None else cells.take(pick)] for cells in columns])
        if is_default_cluster(int(codes.max()) + 1, int(np.count_nonzero(codes >= 0))):
            return ", ".join(names), _renumbered(codes)
    return None, None


def _renumbered(codes: Codes) -> Codes:
    """Number the units from 0 without gaps; a row with no id is a unit of its own."""
    blank = codes < 0
    used = np.zeros(int(codes.max()) + 2, bool)
    used[codes] = True
    used[-1] = False
    units: Codes = (used.cumsum() - 1).astype(np.int32)[codes]
    units[blank] = used.sum() + np.arange(blank.sum())
    return units
