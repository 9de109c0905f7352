"""Show that slices, classes and models cost no more than their rows do.

    python -m tests.benchmarks.slices

Each line compares the processor time of two runs, from arrays in memory to the finished Report.
"""

import sys
import time

import numpy as np

from tests.tasks.samples import evaluate, sample, sound, sound_classes

MILLION = 1_000_000
rng = np.random.default_rng(0)


def seconds(rows, classes=None):
    def once():
        start = time.process_time()
        evaluate(rows, classes=classes)
        return time.process_time() - start

    return min(once() for _ in range(3))


def binary(rows, models, **groups):
    truth, risk = sound(rng, rows)
    scores = {f"m{number}": risk ** rng.lognormal(0, 0.2, rows) for number in range(models)}
    return seconds(
        sample(truth, scores, **{name: rng.integers(size, size=rows) for name, size in groups.items()})
    )


def multiclass(rows, classes):
    return seconds(sample(*sound_classes(rng, rows, classes)), [f"c{number}" for number in range(classes)])


def comparisons():
    """Give a description, the two times, and the largest ratio allowed."""
    for models in (1, 3):
        sliced, plain = binary(MILLION, models, region=100, period=36), binary(MILLION, models)
        yield f"1M rows, {models} model(s): 100 segments and 36 periods / plain", sliced, plain, 3
    yield "1M rows: 10 classes / 10 binary models", multiclass(MILLION, 10), binary(MILLION, 10), 1.5
    # Ten times the work; a quadratic step would take a hundred times as long.
    yield (
        "1,000 / 100 segments of 200 rows",
        binary(200_000, 1, region=1000),
        binary(20_000, 1, region=100),
        15,
    )
    yield "50,000 rows: 200 / 20 classes", multiclass(50_000, 200), multiclass(50_000, 20), 15
    yield "50,000 rows: 100 / 10 models", binary(50_000, 100), binary(50_000, 10), 15


if __name__ == "__main__":
    too_slow = False
    for description, larger, smaller, limit in comparisons():
        ratio = larger / smaller
        print(f"{description:62}{larger:6.2f} s /{smaller:5.2f} s = {ratio:4.1f}  (at most {limit})")
        too_slow |= ratio > limit
    sys.exit(too_slow)
