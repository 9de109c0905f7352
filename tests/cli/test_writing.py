import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

_WRITE_PAST_A_LIMIT = """
import resource, signal, sys
from pathlib import Path
from reportgen.files import replace_all

signal.signal(signal.SIGXFSZ, getattr(signal, sys.argv[1]))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
replace_all(Path("report"), {"report.json": b"new", "report.pdf": bytes(5000)})
"""


@pytest.mark.parametrize("reaction", ["SIG_IGN", "SIG_DFL"], ids=["full disk", "killed"])
def test_a_write_that_stops_midway_leaves_the_earlier_report(reaction):
    Path("report").mkdir()
    earlier = [Path("report/report.json"), Path("report/report.pdf")]
    for path in earlier:
        path.write_text("earlier")
    result = subprocess.run([sys.executable, "-B", "-c", _WRITE_PAST_A_LIMIT, reaction], capture_output=True)
    assert result.returncode != 0
    assert [path.read_text() for path in earlier] == ["earlier", "earlier"]
    if reaction == "SIG_IGN":
        assert b"cannot write in report" in result.stderr
        assert sorted(Path("report").iterdir()) == earlier


def test_a_failed_run_leaves_the_earlier_report(run, tree):
    run()
    Path("report/report.md").mkdir()
    before = tree()
    assert "is a folder" in run("--title", "New", "--format", "md", code=2).stderr
    assert tree() == before


def test_no_other_file_is_touched(run, tree, folder):
    Path("report").mkdir()
    Path("report/report.pdf").write_text("kept")
    Path("elsewhere.json").write_text("kept")
    Path("report/report.json").symlink_to("../elsewhere.json")
    before = tree()
    run()
    assert {path for path, content in tree().items() if before.get(path) != content} == {
        folder / "report/report.json"
    }


def test_a_private_report_stays_private(run):
    run()
    path = Path("report/report.json")
    assert path.stat().st_mode == Path("scores.csv").stat().st_mode
    path.chmod(0o600)
    run()
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "arguments",
    [
        ["report.json"],
        ["old=report.json"],
        ["scores.csv", "--baseline", "report.json"],
        ["scores.csv", "--truth", "report.json"],
    ],
)
def test_an_output_never_replaces_predictions(command, tree, arguments):
    pd.read_csv("scores.csv").to_json("report.json", orient="records")
    before = tree()
    result = command("run", *arguments, "--score", "a", "--format", "json", "--out", ".", code=2)
    assert "would replace one of the inputs" in result.stderr
    assert tree() == before


def test_outputs_stay_out_of_a_folder_of_parts(command):
    Path("parts").mkdir()
    Path("scores.csv").rename("parts/part-0.csv")
    assert "within the input" in command("run", "parts", "--format", "json", "--out", "parts", code=2).stderr


def test_the_last_report_can_be_the_baseline_of_the_next(run, written):
    run()
    run("--baseline", "report/report.json")
    assert written()["models"][0]["metrics"]["auc_change"]["value"] == 0
