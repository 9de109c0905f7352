"""Time the Spark engine, and watch its driver's memory (Linux). Usage: spark.py [MILLIONS OF ROWS]..."""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import reportgen
from tests.benchmarks.seeded import MODELS, predictions, write
from tests.spark.engines import own_cluster

PART_ROWS = 1_000_000
_ROLES = {"CoarseGrainedExecutorBackend": "executor", "deploy.SparkSubmit": "driver JVM"}


def _peaks(pid):
    """Give the peak resident megabytes of each Java process below this one."""
    with suppress(OSError, TypeError):
        line = Path(f"/proc/{pid}/cmdline").read_text()
        if role := next((role for mark, role in _ROLES.items() if mark in line), None):
            yield role, _peak(pid)
        for task in Path(f"/proc/{pid}/task").iterdir():
            for child in (task / "children").read_text().split():
                # A child that has not yet started its own program still looks like its parent.
                if Path(f"/proc/{child}/cmdline").read_text() != line:
                    yield from _peaks(child)


def _peak(pid):
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def measure(folder, environment):
    scores = [f"--score={name}" for name in MODELS]
    line = [sys.executable, "-m", "reportgen", "run", "scores", "--engine=spark", "--format=json", *scores]
    peaks, started = {}, time.perf_counter()
    with subprocess.Popen(
        line, cwd=folder, env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with suppress(OSError, TypeError):
                for role, megabytes in [("Python", _peak(process.pid)), *_peaks(process.pid)]:
                    peaks[role] = max(peaks.get(role, 0), megabytes)
            time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, line)
    return time.perf_counter() - started, peaks


def main(sizes):
    print("| Rows | Seconds | Python, MB | Driver JVM, MB | Executor, MB | AUC bound | KS bound |")
    print("|---:" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "scores").mkdir()
        environment = own_cluster(folder / "home")
        for millions in sorted(sizes):
            for part in range(millions):
                if not (path := folder / f"scores/part-{part}.parquet").exists():
                    write(predictions(PART_ROWS, seed=part), path)
            seconds, peaks = measure(folder, environment)
            pooled = [
                model.pooling
                for model in reportgen.load(folder / "report/report.json").models
                if model.pooling
            ]
            memory = [f"{peaks[role]:,.0f}" for role in ("Python", "driver JVM", "executor")]
            bounds = [
                f"{max(getattr(each, key) for each in pooled):.1e}" for key in ("auc_error", "ks_error")
            ]
            print(
                "|",
                " | ".join([f"{millions * PART_ROWS:,}", f"{seconds:.0f}", *memory, *bounds]),
                "|",
                flush=True,
            )


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10, 100])
