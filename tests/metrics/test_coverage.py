"""In repeated samples from a known population, 95% intervals hold the truth about 95% of the time."""

from functools import cache

import numpy as np
import pytest
from scipy.special import expit, ndtr
from sklearn.metrics import roc_auc_score

from tests.tasks.samples import evaluate, sample

RUNS = 300
ROWS = 600


def draw(rng, design, rows):
    """Give three independent standard normal columns and the design that they were sampled by."""
    columns = rng.normal(size=(3, rows))
    if design == "clustered":
        unit = np.arange(rows) // 5
        return 0.6 * columns + 0.8 * rng.normal(size=(3, rows))[:, unit], {"cluster": unit}
    return columns, {}


def binary(rng, design, rows):
    (signal, luck, noise), columns = draw(rng, design, rows * 2 if design == "weighted" else rows)
    risk = expit(1.5 * signal - 1)
    truth, other = ndtr(luck) < risk, signal + noise
    if design != "weighted":
        return truth, {"a": risk, "b": other}, columns
    # The chance of being sampled depends on the class and on the score, which is the hard case.
    chance = np.where(truth, 0.9, 0.3) * np.where(risk > 0.4, 1, 0.6)
    kept = rng.random(len(truth)) < chance
    return truth[kept], {"a": risk[kept], "b": other[kept]}, {"weight": 1 / chance[kept]}


def unevenly(rng, design, truth, columns):
    return {"weight": rng.gamma(2, size=len(truth))} if design == "weighted" else columns


def multiclass(rng, design, rows):
    (signal, luck, _), columns = draw(rng, design, rows)
    truth = np.digitize(signal + luck, [-0.6, 0.6])
    return (
        truth,
        {"a": np.column_stack([-signal, 0.8 - abs(signal), signal])},
        unevenly(rng, design, truth, columns),
    )


def regression(rng, design, rows):
    (actual, error, noise), columns = draw(rng, design, rows)
    return actual, {"a": actual + error, "b": actual + 2 * noise}, unevenly(rng, design, actual, columns)


@cache
def population(make):
    if make is regression:
        return {"mae": np.sqrt(2 / np.pi), "rmse": 1, "bias": 0, "difference": np.sqrt(2 / np.pi)}
    truth, models, _ = make(np.random.default_rng(0), "plain", 400_000)
    if make is multiclass:
        auc = np.mean([roc_auc_score(truth == code, models["a"][:, code]) for code in range(3)])
        return {"auc": auc, "accuracy": np.mean(models["a"].argmax(axis=1) == truth)}
    auc, flagged = roc_auc_score(truth, models["a"]), models["a"] >= 0.5
    return {
        "auc": auc,
        "difference": roc_auc_score(truth, models["b"]) - auc,
        "accuracy": np.mean(flagged == truth),
        "precision": truth[flagged].mean(),
        "recall": flagged[truth].mean(),
        "calibration_slope": 1,
        "calibration_intercept": 0,
        "observed_expected": 1,
    }


def coverage(make, design, runs=RUNS):
    rng, true = np.random.default_rng(1), population(make)
    if make is binary and design == "clustered":
        # Only these two are adjusted for repeated units.
        true = {key: true[key] for key in ("auc", "difference")}
    held = dict.fromkeys(true, 0)
    for _ in range(runs):
        truth, models, columns = make(rng, design, ROWS)
        report = evaluate(sample(truth, models, **columns), classes="abc" if make is multiclass else None)
        for key, value in true.items():
            interval = report.comparisons[0] if key == "difference" else report.models[0].metrics[key]
            held[key] += bool(interval.low <= value <= interval.high)
    return {key: times / runs for key, times in held.items()}


@pytest.mark.parametrize("make", [binary, multiclass, regression])
@pytest.mark.parametrize("design", ["plain", "weighted", "clustered"])
def test_intervals_cover(make, design):
    for key, share in coverage(make, design).items():
        # The textbook error of observed over expected ignores what the scores explain, so it is cautious.
        assert 0.91 <= share <= (1 if key == "observed_expected" else 0.985), key
