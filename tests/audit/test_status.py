import numpy as np
import pytest

from reportgen.settings import Tolerances
from tests.tasks.samples import assess, chosen, sample, sound


def draw(rows, seed=0):
    return sound(np.random.default_rng(seed), rows)


def status(ranking, calibration, stability):
    return {"ranking": ranking, "calibration": calibration, "stability": stability}


@pytest.mark.parametrize(("rows", "word"), [(20_000, "adequate"), (40, "inconclusive")])
def test_a_sound_model_is_adequate_once_there_are_rows_enough(rows, word):
    assert assess(sample(*draw(rows)), baseline=sample(*draw(rows, 1))).status == status(word, word, word)


def test_a_finding_makes_its_question_inadequate():
    (truth, risk), earlier = draw(20_000), sample(*draw(20_000, 1))
    assert assess(sample(truth, risk / 3), baseline=earlier).status == status("adequate", *["inadequate"] * 2)
    assert assess(sample(truth, risk[::-1]), baseline=earlier).status == status(*["inadequate"] * 3)


def test_an_interval_across_the_tolerance_is_inconclusive():
    rows = sample(*draw(2000))
    auc = assess(rows).metrics["auc"]
    limits = auc.low - 0.001, auc.value, auc.high + 0.001
    words = [assess(rows, tolerance=Tolerances(min_auc=limit)).status["ranking"] for limit in limits]
    assert words == ["adequate", "inconclusive", "inadequate"]


def test_questions_that_the_input_cannot_answer_are_left_out():
    truth, risk = draw(2000)
    assert assess(sample(truth, risk * 100)).status == {"ranking": "adequate"}
    assert assess(sample(truth, chosen(risk > 0.5))).status == {}
    assert assess(sample([-1] * 2000, risk), baseline=sample(*draw(2000, 1))).status == {
        "stability": "adequate"
    }


def test_two_lucky_events_do_not_prove_stability():
    risk = draw(5000)[1]
    model = assess(sample(risk >= np.sort(risk)[-2], risk), baseline=sample(*draw(5000, 1)))
    assert model.status["stability"] == "inconclusive"


def test_repeated_units_do_not_prove_calibration():
    truth, risk = draw(100)
    assert (
        assess(sample(truth, risk, count=[100] * 100, cluster=range(100))).status["calibration"]
        == "inconclusive"
    )
