import numpy as np
import pytest
from pytest import approx
from scipy import stats

from reportgen.errors import UsageError
from tests.tasks.samples import chosen, evaluate, sample, sound


def blurred(rows, **noise):
    truth, risk = sound(rng := np.random.default_rng(0), rows)
    return sample(truth, {name: risk + rng.normal(0, size, rows) for name, size in noise.items()})


def test_a_difference_must_be_significant_and_material():
    report = evaluate(blurred(30_000, champion=0.2, better=0, worse=0.5, twin=0.2))
    assert [pair.outcome for pair in report.comparisons] == ["better", "worse", "unclear"]
    assert report.best == "better"
    report = evaluate(blurred(30_000, champion=0, slightly=0.04, worse=0.5))
    assert [pair.outcome for pair in report.comparisons] == ["negligible", "worse"]
    assert report.best is None


def test_p_values_are_adjusted_for_the_challengers():
    pairs = sorted(evaluate(blurred(500, a=0, b=0.1, c=0.5)).comparisons, key=lambda pair: pair.p)
    assert [pair.p_adjusted for pair in pairs] == approx([2 * pairs[0].p, pairs[1].p], abs=0)


def test_models_that_rank_alike_cannot_be_tested():
    truth, risk = sound(np.random.default_rng(0), 300)
    [pair] = evaluate(sample(truth, {"p": risk, "log": np.log(risk)}, weight=risk + 1)).comparisons
    assert (pair.difference, pair.p, pair.outcome, pair.roc) == (0, None, "untestable", "same")


def test_models_on_different_rows_get_the_unpaired_test():
    report = evaluate(blurred(400, a=0), blurred(500, b=0.3))
    (first, second), [pair] = (model.metrics["auc"] for model in report.models), report.comparisons
    assert pair.test == "delong_unpaired"
    assert pair.z == approx((second.value - first.value) / np.sqrt(first.variance + second.variance))


@pytest.mark.parametrize(
    ("scores", "order"),
    [([4, 3, 2, 1], "above"), ([1, 2, 3, 4], "below"), ([4, 1, 3, 2], "crosses"), ([7, 7, 7, 7], "same")],
)
def test_one_roc_curve_against_the_diagonal(scores, order):
    assert evaluate(sample([1, 1, 0, 0], {"flat": [0] * 4, "other": scores})).comparisons[0].roc == order


@pytest.mark.parametrize("classes", [None, "abc"])
def test_predicted_classes_are_compared_by_mcnemars_test(classes):
    models = {"a": chosen([1, 1, 0, 1]), "b": chosen([1, 0, 1, 1])}
    [pair] = evaluate(sample([1, 1, 1, 0], models, count=[50, 25, 10, 15]), classes=classes).comparisons
    assert (pair.measure, pair.test, pair.outcome) == ("accuracy", "mcnemar", "worse")
    assert (pair.difference, pair.p) == approx((-0.15, stats.chi2.sf((25 - 10 - 1) ** 2 / 35, 1)))


def test_a_scored_and_an_unscored_model_are_compared_in_accuracy():
    truth, risk = sound(np.random.default_rng(0), 300)
    [pair] = evaluate(sample(truth, {"scored": risk, "rule": chosen(risk > 0.2)})).comparisons
    expected = np.mean((risk > 0.2) == truth) - np.mean((risk >= 0.5) == truth)
    assert (pair.measure, pair.difference) == ("accuracy", approx(expected))


def test_a_smaller_error_is_better():
    actual, noise = np.random.default_rng(0).normal(size=(2, 200))
    report = evaluate(sample(actual, {"rough": actual + noise, "fine": actual + noise / 2}))
    assert (report.comparisons[0].outcome, report.best) == ("better", "fine")


def test_a_differences_interval_stays_possible():
    [pair] = evaluate(sample([1, 1, 0, 0], {"a": [1, 3, 2, 4], "b": [4, 3, 2, 1]})).comparisons
    assert (pair.difference, pair.high) == (0.75, 1)


def test_settings_that_do_not_fit_are_refused():
    with pytest.raises(UsageError, match='Did you mean "logit"'):
        evaluate(blurred(10, logit=0), champion="logti")
    with pytest.raises(UsageError, match="--beta is for two classes"):
        evaluate(sample([1.0, 2.5], [1, 2]), beta=2)
