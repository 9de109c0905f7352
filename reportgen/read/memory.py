"""Refuse what cannot fit in memory, before the system kills the run."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reportgen.errors import InputError

COUNTING_BYTES_PER_ROW = 100
WAYS_OUT = (
    "Count on a cluster with --engine spark, or group identical rows first and pass their number as --count."
)

_PROC = Path("/proc")
_CGROUPS = Path("/sys/fs/cgroup")
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def require_memory(name: str, needed: int) -> None:
    free = available()
    if free is not None and needed > free:
        raise InputError(
            f"{name} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free.\n"
            + WAYS_OUT
        )


def available() -> int | None:
    """Find the bytes that this process can still use, where the system tells."""
    limits = list(_cgroup_room())
    with suppress(OSError):
        limits.append(_entry(_PROC / "meminfo", "MemAvailable:") * 1024)
    with suppress(AttributeError, ValueError):
        limits.append(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"))
    return min(limits, default=None)


def _cgroup_room() -> Iterator[int]:
    """Give what is left under each limit on this process's control group and its parents."""
    try:
        memberships = re.findall(r"^\d+:(|memory):/(.*)$", (_PROC / "self/cgroup").read_text(), re.MULTILINE)
    except OSError:
        return
    for controller, group in memberships:
        limit, usage, cache = _CGROUP_FILES[controller]
        for level in (Path(group), *Path(group).parents):
            folder = _CGROUPS / controller / level
            with suppress(OSError, ValueError):  # no limit reads "max"
                used = int((folder / usage).read_text()) - _entry(folder / "memory.stat", cache)
                yield int((folder / limit).read_text()) - used


def _entry(path: Path, name: str) -> int:
    found = re.search(rf"^{name}\s+(\d+)", path.read_text(), re.MULTILINE)
    if found is None:
        raise FileNotFoundError(name)
    return int(found[1])
