import numpy as np
import pytest
from pytest import approx

from reportgen.errors import InputError
from tests.tasks.samples import assess, chosen, evaluate, reloaded, sample, sound, sound_classes


def index(now, before):
    return float(np.sum((now - before) * np.log(now / before)))


def unlabelled(scores, **columns):
    return sample([-1] * len(scores), scores, **columns)


def draw(kind, seed):
    rng = np.random.default_rng(seed)
    truth, output = sound_classes(rng, 400, 3) if kind == "multiclass" else sound(rng, 400, shift=-seed)
    if kind == "regression":
        truth = output + rng.normal(size=400)
    columns = {"weight": rng.gamma(2, size=400), "period": rng.integers(3, size=400)}
    return sample(truth, output.round(1) if kind == "tied" else output, reverse=kind == "reversed", **columns)


@pytest.mark.parametrize("kind", ["binary", "tied", "reversed", "multiclass", "regression"])
def test_an_earlier_report_serves_as_its_data_would(kind):
    classes = "abc" if kind == "multiclass" else None
    stored = reloaded(evaluate(draw(kind, 1), classes=classes))
    from_data = evaluate(draw(kind, 2), baseline=draw(kind, 1), classes=classes)
    assert from_data.models[0].value("psi") > 0
    assert evaluate(draw(kind, 2), baseline=stored, classes=classes) == from_data


def test_psi_runs_over_the_baselines_deciles_with_open_ends():
    rng = np.random.default_rng(0)
    before, now = rng.normal(size=1000), rng.normal(0.3, 1.5, 700)
    shares = np.histogram(now, [-np.inf, *np.sort(before)[100::100], np.inf])[0] / 700
    assert assess(unlabelled(now), baseline=unlabelled(before)).value("psi") == approx(index(shares, 0.1))


@pytest.mark.parametrize("reverse", [False, True])
def test_a_model_that_mostly_says_zero_still_has_a_psi(reverse):
    before, now = (np.append(np.arange(1, rows + 1), np.zeros(1000 - rows)) for rows in (50, 400))
    model = assess(unlabelled(now, reverse=reverse), baseline=unlabelled(before, reverse=reverse))
    assert model.value("psi") == approx(index(np.array([0.4, 0.6]), np.array([0.05, 0.95])))


def test_several_classes_shift_by_their_predicted_shares():
    now, before = (sample([0, 1, 2], chosen([0, 1, 2]), count=rows) for rows in ([20, 30, 50], [40, 40, 20]))
    expected = index(np.array([0.2, 0.3, 0.5]), np.array([0.4, 0.4, 0.2]))
    assert assess(now, baseline=before, classes="abc").value("psi") == approx(expected)


@pytest.mark.parametrize(
    ("rows", "move", "verdict"),
    [(5000, 0.1, "stable"), (5000, 0.4, "moderate"), (5000, 1, "shifted"), (100, 0, "too_few_rows")],
)
def test_verdicts(rows, move, verdict):
    before, now = np.random.default_rng(0).normal(size=(2, rows))
    assert assess(unlabelled(now + move), baseline=unlabelled(before)).baseline.shift.verdict == verdict


def test_changes_use_both_samples_variances():
    rng = np.random.default_rng(0)
    now, before = sample(*sound(rng, 400)), sample(*sound(rng, 900))
    model, earlier = assess(now, baseline=before), assess(before)
    change, variances = (
        model.metrics["auc_change"],
        (each.metrics["auc"].variance for each in (model, earlier)),
    )
    assert (change.value, change.variance) == approx(
        (model.value("auc") - earlier.value("auc"), sum(variances))
    )
    assert model.value("ks_change") == approx(model.value("ks") - earlier.value("ks"))


def test_periods_are_held_against_the_first_and_immature_ones_keep_their_psi():
    truth, risk = sound(np.random.default_rng(0), 900)
    period = np.repeat([1, 2, 3], 300)
    first, _, last = evaluate(
        sample(np.where(period < 3, truth, -1), risk, period=period, immature=[3])
    ).slices
    assert first.metrics["psi"].reason == "reference_period"
    assert (last.metrics["auc"].reason, last.unlabelled) == ("immature", 300)
    assert (
        last.metrics["psi"] == assess(unlabelled(risk[600:]), baseline=unlabelled(risk[:300])).metrics["psi"]
    )


def test_a_baseline_that_read_its_scores_the_other_way_is_refused():
    with pytest.raises(InputError, match="--reverse"):
        evaluate(draw("reversed", 1), baseline=evaluate(draw("binary", 1)))
