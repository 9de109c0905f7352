"""Refuse what cannot fit in memory, before the system kills the run."""

import os
import re
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError

COUNTING_BYTES_PER_ROW = 100
WAYS_OUT = (
    "Count on a cluster with --engine spark, or group identical rows first and pass their number as --count."
)

_PROC = Path("/proc")
_CGROUPS = Path("/sys/fs/cgroup")


def require_memory(name: str, needed: int) -> None:
    free = available()
    if free is not None and needed > free:
        raise InputError(
            f"{name} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free.\n"
            + WAYS_OUT
        )


def available() -> int | None:
    """Find the bytes that this process can still use, where the system tells."""
    limits = []
    with suppress(OSError, ValueError):  # a container's limit, which reads "max" if there is none
        limits.append(int((_CGROUPS / "memory.max").read_text()))
    with suppress(OSError):
        limits += [
            int(kb) * 1024 for kb in re.findall(r"MemAvailable: *(\d+)", (_PROC / "meminfo").read_text())
        ]
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits, default=None)
