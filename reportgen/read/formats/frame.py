"""A table that is already in memory."""

import hashlib
import io
from typing import Any

import pyarrow as pa

from reportgen.errors import UsageError
from reportgen.read.formats.source import column_of


def to_table(frame: object) -> pa.Table:
    import pandas as pd

    if isinstance(frame, pd.DataFrame):
        index = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
        columns = [level.to_series() for level in index if level.name is not None and level.name not in frame]
        columns += [column for _, column in frame.items()]
        return pa.table(
            [_converted(column) for column in columns], names=[str(each.name) for each in columns]
        )
    try:
        return pa.table(frame)
    except (TypeError, ValueError, pa.ArrowException) as error:
        raise UsageError(f"cannot use this {type(frame).__name__} as a table: {error}") from error


def _converted(column: Any) -> pa.Array:
    """Convert a pandas column; one of mixed types must not fail a run that may never use it."""
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        return column_of(column.astype(object).where(column.notna(), None).tolist())


class _Digest(io.RawIOBase):
    def __init__(self) -> None:
        self.sha256 = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.sha256.update(data)
        return len(data)


def content_sha256(table: pa.Table) -> str:
    """Hash names, types and cells, however the columns are chunked."""
    digest = _Digest()
    for name, column in zip(table.column_names, table.columns, strict=True):
        alone = pa.table([column], names=[name]).combine_chunks()
        with pa.ipc.new_stream(pa.PythonFile(digest, "w"), alone.schema) as writer:
            writer.write_table(alone)
    return digest.sha256.hexdigest()
