"""A spinner on the terminal while a large input is read."""

import sys
from contextlib import AbstractContextManager, nullcontext

_LARGE_ROWS = 2_000_000


def showing_progress(name: str, rows: int) -> AbstractContextManager[object]:
    if rows < _LARGE_ROWS or sys.stderr is None or not sys.stderr.isatty():
        return nullcontext()
    from rich.console import Console
    from rich.text import Text

    return Console(stderr=True).status(
        Text(f"Reading {name}: about {rows / 1e6:,.0f} million rows"), spinner="line"
    )
