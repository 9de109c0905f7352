"""JSON Lines and JSON arrays of records."""

import codecs
import json

import pyarrow as pa
import pyarrow.json

from reportgen.errors import InputError
from reportgen.read.formats.source import Content, InMemory, NoRows, column_of
from reportgen.read.memory import require_memory

_PYTHON_BYTES_PER_BYTE = 10


def read_array(content: Content) -> InMemory:
    require_memory(content.name, content.size * _PYTHON_BYTES_PER_BYTE)
    return _tabulate(content.name, _decode(content.name, content.read(), 0))


def read_lines(content: Content) -> InMemory:
    require_memory(content.name, content.size)
    try:
        table = pyarrow.json.read_json(content.open())
        # Arrow moves timestamps to UTC, which can change their day.
        stamps = [(field.name, pa.string()) for field in table.schema if pa.types.is_timestamp(field.type)]
        if stamps:
            as_text = pyarrow.json.ParseOptions(explicit_schema=pa.schema(stamps))
            table = pyarrow.json.read_json(content.open(), parse_options=as_text).select(table.column_names)
        table.validate(full=True)
    except pa.ArrowInvalid:  # mixed types in a field, or a fault whose line Arrow does not tell
        require_memory(content.name, content.size * _PYTHON_BYTES_PER_BYTE)
        lines = enumerate(content.read().splitlines())
        return _tabulate(
            content.name, [_decode(content.name, line, at) for at, line in lines if line.strip()]
        )
    if len(table) == 1 and any(pa.types.is_nested(kind) for kind in table.schema.types):
        raise _not_records(content.name)
    return InMemory(table)


def _decode(name: str, data: bytes, lines_above: int) -> object:
    try:
        return json.loads(data.removeprefix(codecs.BOM_UTF8).decode())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {lines_above + error.lineno:,}: this is not whole JSON ({error.msg}).\n"
            "If the file was cut short, write it again."
        ) from error


def _tabulate(name: str, records: object) -> InMemory:
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise _not_records(name)
    if not records:
        raise NoRows(name)
    fields = dict.fromkeys(field for record in records for field in record)
    return InMemory(
        pa.table({field: column_of([record.get(field) for record in records]) for field in fields})
    )


def _not_records(name: str) -> InputError:
    return InputError(
        f"{name} is JSON, but not a list of records.\n"
        'Write one object per row; in pandas, to_json(orient="records").'
    )
