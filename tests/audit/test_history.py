import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.audit.history import keep
from tests.audit.months import audited, month


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


def entries(folder):
    return {path.name: path.read_bytes() for path in sorted(folder.iterdir())}


def states(report, model="a"):
    findings = [*report.findings, *report.history.resolved]
    return {each.code: each.state for each in findings if each.model == model}


def test_the_trend_and_the_change_since_the_last_run(runs):
    data = [month("2024-01"), month("2024-02"), month("2024-03", strength=0.7)]
    report = [audited(each, history=runs) for each in data][-1]
    expected = [roc_auc_score(each.label, each.a) for each in data]
    trend = [each.metrics["auc"].value for each in report.history.results if each.model == "a"]
    assert trend == pytest.approx(expected)
    assert report.history.changes["a"]["auc"] == pytest.approx(expected[2] - expected[1])


def test_entries_open_as_reports_and_hold_no_earlier_runs(runs):
    reports = [audited(month(name), history=runs) for name in ("2024-01", "2024-02")]
    stored = [reportgen.load(runs / name) for name in entries(runs)]
    assert [each.to_json() for each in stored] == [replace(each, history=None).to_json() for each in reports]


def test_findings_are_new_then_persisting_then_resolved(runs):
    seen = [
        states(audited(month(name, strength), history=runs)).get("ranks_backwards")
        for name, strength in [
            ("2024-01", 1),
            ("2024-02", -1),
            ("2024-03", -1),
            ("2024-04", 1),
            ("2024-05", 1),
        ]
    ]
    assert seen == [None, "new", "persisting", "resolved", None]


def test_a_repeat_adds_no_entry_and_is_not_compared_with_itself(runs, tmp_path):
    path = tmp_path / "scores.csv"
    for name, strength in ("2024-01", 1), ("2024-02", -1):
        month(name, strength).to_csv(path, index=False)
        first = audited(path, history=runs)
    before = entries(runs)
    again = audited(path, history=runs, title="Only the looks differ")
    assert entries(runs) == before
    assert (again.history.changes, states(again)) == (first.history.changes, states(first))
    audited(path, history=runs, threshold=0.3)
    assert len(entries(runs)) == 3


def test_a_repeated_frame_adds_no_entry(runs):
    for _ in range(2):
        audited(month("2024-01"), history=runs)
    assert len(entries(runs)) == 1


@pytest.mark.parametrize(
    "content", [b"", b'{"schema": 1, "task": "bin', b"\xff\xfe", b"[]", b'{"schema": 99}']
)
def test_a_damaged_entry_is_named_skipped_and_left(runs, content):
    audited(month("2024-01"), history=runs)
    (runs / "broken.json").write_bytes(content)
    (runs / "README.md").write_text("Not an entry.")
    report = audited(month("2024-02"), history=runs)
    assert [each.subject for each in report.findings if each.code == "history_damaged"] == ["broken.json"]
    assert len(report.history.results) == 4
    assert (runs / "broken.json").read_bytes() == content


def test_models_that_come_and_go(runs):
    audited(month("2024-01", strength=-1), history=runs)
    report = audited(month("2024-02"), score=["a", "c=b"], history=runs)
    unmatched = {(each.code, each.model) for each in report.findings if "history" in each.code}
    assert unmatched == {("not_in_history", "c"), ("only_in_history", "b")}
    assert {each.model for each in report.history.resolved} == {"a"}


def test_a_lone_model_is_matched_whatever_its_name(runs):
    audited(month("2024-01", strength=-1), score="old=a", history=runs)
    report = audited(month("2024-02", strength=-1), score="new=a", history=runs)
    assert [each.model for each in report.history.results] == ["new", "new"]
    assert states(report, "new")["ranks_backwards"] == "persisting"


def test_runs_at_once_lose_nothing_and_add_no_duplicate(runs):
    reports = [audited(month(f"2024-0{number}", rows=50)) for number in range(1, 5)]
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(lambda report: keep(report, runs), reports * 3))
    kept = [json.loads(entry) for entry in entries(runs).values()]
    assert len(kept) == len(reports)
    assert all(json.loads(report.to_json()) in kept for report in reports)
