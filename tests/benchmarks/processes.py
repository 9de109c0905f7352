"""Time a whole command, and watch the memory of every process that it starts (Linux)."""

import os
import re
import subprocess
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def _resident(pid):
    """Add up a process tree's memory, sharing out the pages that several processes hold."""
    with suppress(OSError, TypeError):
        kilobytes = int(re.search(r"^Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)[1])
        children = (
            child
            for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()
        )
        return kilobytes * 1024 + sum(map(_resident, children))
    return 0


def cost_of(command, folder=None):
    peak, done = 0, threading.Event()

    def watch():
        nonlocal peak
        while not done.wait(0.1):
            peak = max(peak, _resident(process.pid))

    started = time.perf_counter()
    environment = os.environ | {"DO_NOT_TRACK": "1", "MPLBACKEND": "agg"}
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, cwd=folder, env=environment
    )
    threading.Thread(target=watch).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    done.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, max(peak, usage.ru_maxrss * 1024) / 1e6)
