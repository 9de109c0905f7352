import html
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportgen


@pytest.fixture
def report():
    return reportgen.evaluate("scores.csv", score=["a", "b"], title='"Cards" <b>')


def test_a_frame_a_path_and_paths_agree_and_nothing_is_written(tree):
    Path("reportgen.toml").write_text("not TOML")
    data, before = pd.read_csv("scores.csv"), tree()
    for source in data, "scores.csv", Path("scores.csv"), [Path("scores.csv")], "*.csv":
        report = reportgen.evaluate(source, score="a", positive=1, cost_fn=5)
        assert report.model("a").value("auc") == pytest.approx(roc_auc_score(data.label, data.a))
    assert tree() == before


def test_the_api_writes_what_the_command_does(run, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")
    run("--require", "auc>=0.99", code=3)
    report = reportgen.evaluate("scores.csv", score=["a", "b"], require="auc>=0.99", format="json", out="api")
    assert not report.passed
    assert Path("api/report.json").read_bytes() == Path("report/report.json").read_bytes()


def test_an_unknown_keyword_is_named():
    with pytest.raises(reportgen.UsageError, match=r'no setting "cost_pf". Did you mean "cost_fp"'):
        reportgen.evaluate("scores.csv", cost_pf=1)


def test_tables_hold_real_numbers(report):
    data, table = pd.read_csv("scores.csv"), report.tables()["comparison"].set_index("model")
    assert table.auc["b"] == pytest.approx(roc_auc_score(data.label, data.b))


def test_write_then_load(report):
    assert report.write(Path("out"), ["json", "html"]) == [Path("out/report.json"), Path("out/report.html")]
    assert reportgen.load("out/report.json").to_json() == report.to_json()
    with pytest.raises(reportgen.UsageError, match='no setting "threshold"'):
        report.write("out", threshold=0.3)


def test_a_notebook_gets_the_whole_page_in_a_frame(report):
    (page,) = report.write("out", "html")
    quoted = report._repr_html_().split('srcdoc="')[1].removesuffix('"></iframe>')
    assert '"' not in quoted
    assert html.unescape(quoted) == page.read_text(encoding="utf-8")


def test_importing_is_light():
    probe = (
        "import sys, reportgen; sys.exit(bool({'numpy', 'pandas', 'matplotlib', 'click'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", probe], check=True)
