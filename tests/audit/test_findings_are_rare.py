"""A calibrated, stable model seldom gets more than a note, however many rows there are."""

import numpy as np
import pytest

from tests.tasks.samples import evaluate, sample, sound


def false_alarms(rows, runs, *, weighted=False, everything=False):
    rng = np.random.default_rng(rows)

    def draw(**groups):
        columns = {name: rng.integers(size, size=rows) for name, size in groups.items()}
        return sample(*sound(rng, rows), weight=rng.gamma(2, size=rows) if weighted else None, **columns)

    def alarmed():
        report = evaluate(draw(region=5, period=6), baseline=draw()) if everything else evaluate(draw())
        return any(finding.severity != "note" for finding in report.findings)

    return sum(alarmed() for _ in range(runs)) / runs


@pytest.mark.parametrize("weighted", [False, True])
def test_at_500_rows(weighted):
    assert false_alarms(500, 200, weighted=weighted) <= 0.07


def test_at_500_rows_with_segments_periods_and_a_baseline():
    assert false_alarms(500, 200, everything=True) <= 0.1


def test_at_500_000_rows():
    assert false_alarms(500_000, 5, everything=True) == 0
