import os
import shutil
import subprocess
import tomllib
from pathlib import Path

import pandas as pd
import pytest

from tests.audit.months import joined, month

QUICK = ("--score", "a", "--score", "b", "--format", "json")


def make(*arguments):
    return subprocess.run(["make", *arguments], capture_output=True, text=True)


def config():
    return tomllib.loads(Path("reportgen.toml").read_text(encoding="utf-8"))


def test_a_model_repo_over_several_months(command, written):
    months = [month("2024-01"), month("2024-02"), month("2024-03", strength=0.2), month("2024-04")]
    Path("Makefile").write_text("include report.mk\n\ntrain:\n\t@echo trained\n")
    gate = ("--date", "day", "--require", "auc>=0.75", "--history", "runs", "--email", "risk@example.com")
    command("init", "scores.csv", *QUICK, *gate)
    assert make().stdout == "trained\n"

    def passes(count):
        joined(*months[:count]).to_csv("scores.csv", index=False)
        return make("report").returncode == 0

    assert passes(2)
    assert "up to date" in make("report").stdout
    assert not passes(3)
    assert [(gate["status"], gate["where"]) for gate in written()["gates"]] == [("fail", "2024-03")]
    assert "Error 3" in make("report").stderr
    assert passes(4)
    assert len(list(Path("runs").iterdir())) == 3
    # Only the audit mails, so only it misses the server's settings.
    assert "REPORTGEN_SMTP_" in make("audit").stderr


@pytest.mark.parametrize(
    "change",
    [
        lambda run: os.utime("scores.csv", (0, 0)),
        lambda run: Path("reportgen.toml").write_text("bands = 5"),
        lambda run: Path("report/report.json").unlink(),
        lambda run: run("--require", "auc>=0.99", code=3),
    ],
    ids=["older input", "config", "lost output", "failed audit"],
)
def test_what_makes_a_report_out_of_date(run, change):
    assert "Wrote" in run("--if-changed").stdout
    assert "up to date" in run("--if-changed").stdout
    change(run)
    assert "Wrote" in run("--if-changed").stdout


def test_an_age_gate_is_never_taken_as_read(run):
    for _ in range(2):
        assert "Wrote" in run("--if-changed", "--date", "day", "--require", "age<=99999d").stdout


def test_init_writes_down_what_it_found(command, written):
    pd.read_csv("scores.csv").rename(columns={"a": "old_score", "b": "new_score"}).to_csv(
        "scores.csv", index=False
    )
    command("init", "*.csv")
    assert (config()["files"], config()["label"], config()["positive"]) == (["*.csv"], "label", "1")
    assert [entry.partition("=")[2] for entry in config()["score"]] == ["old_score", "new_score"]
    command("run", "--format", "json")
    assert len(written()["models"]) == 2


def test_init_names_models_that_come_from_files(command, written):
    data = pd.read_csv("scores.csv")
    for name in "ab":
        data[["label", name]].rename(columns={name: "score"}).to_csv(f"model_{name}.csv", index=False)
    command("init", "model_a.csv", "model_b.csv", "--format", "json")
    command("run")
    assert [model["name"] for model in written()["models"]] == ["model_a", "model_b"]
    assert config()["files"] == ["model_a=model_a.csv", "model_b=model_b.csv"]


def test_text_stays_text_in_both_files(command, written):
    name, title = "it's $(a) #1: 分數.csv", 'A "title"\\\n[models]\x7f 😀'
    shutil.move("scores.csv", name)
    extras = ("--tolerance", "min_auc=0.6", "--pdfa", "--date", "day", "--outcomes-through", "2024-12-31")
    command("init", name, *QUICK, "--title", title, *extras)
    assert make("-f", "report.mk", "report").returncode == 0
    assert (written()["style"]["title"], written()["provenance"]["inputs"][0]["name"]) == (title, name)


def test_make_finds_a_command_that_is_not_on_the_path(command, monkeypatch):
    program = shutil.which("make")
    monkeypatch.setenv("PATH", "")
    command("init", "scores.csv", *QUICK)
    subprocess.run([program, "-f", "report.mk", "report"], check=True, capture_output=True)


@pytest.mark.parametrize("name", ["reportgen.toml", "report.mk"])
def test_init_overwrites_nothing(command, tree, name):
    Path(name).write_text("# mine")
    before = tree()
    assert name in command("init", "scores.csv", *QUICK, code=2).stderr
    assert tree() == before


def test_init_writes_nothing_for_settings_that_would_fail(command, tree):
    before = tree()
    command("init", "scores.csv", *QUICK, "--champion", "c", code=2)
    assert tree() == before
