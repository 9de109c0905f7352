"""Time each feature through the command and the API, small and large. Usage: [ROWS...] [FEATURE...]."""

import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

import reportgen
from tests.benchmarks.peers import REPORTGEN
from tests.benchmarks.processes import cost_of
from tests.benchmarks.seeded import MODELS, predictions, write

SEED = 7


def plain(rows):
    return predictions(rows, SEED)


def changed(rows, **columns):
    random = np.random.default_rng(SEED)
    return plain(rows) | {name: make(random, rows) for name, make in columns.items()}


def default(rows):
    return plain(rows), {}


def ties(rows):
    return {name: values.round(2) for name, values in plain(rows).items()}, {}


def rare(rows):
    columns = plain(rows)
    return columns | {"label": columns["label"] * (np.arange(rows) % 100 == 0)}, {}


def text_labels(rows):
    columns = plain(rows)
    return columns | {"label": np.array(["repaid", "charged off"])[columns["label"]]}, {
        "positive": "charged off"
    }


def weights(rows):
    return changed(rows, size=lambda random, rows: random.lognormal(size=rows)), {"weight": "size"}


def clusters(rows):
    return changed(rows, customer=lambda random, rows: random.integers(0, rows // 5, rows)), {
        "cluster": "customer"
    }


def join(rows):
    columns = plain(rows) | {
        "id": np.char.add("C-", np.random.default_rng(SEED).permutation(rows).astype(str))
    }
    write({"id": columns["id"][::-1], "label": columns.pop("label")[::-1]}, Path("truth.csv"))
    return columns, {"truth": "truth.csv"}


def segments(rows):
    return changed(rows, branch=lambda random, rows: random.integers(0, 100, rows)), {"segment": "branch"}


def periods(rows):
    columns = changed(
        rows, day=lambda random, rows: np.datetime64("2023-01-01") + random.integers(0, 1095, rows)
    )
    return columns, {"date": "day"}


def baseline(rows):
    return changed(rows, old=lambda random, rows: random.integers(0, 2, rows)), {"baseline_where": "old=1"}


def twenty_models(rows):
    columns, random = plain(rows), np.random.default_rng(SEED)
    return columns | {f"m{at}": columns["logit"] ** random.uniform(0.8, 1.2, rows) for at in range(17)}, {}


def hundred_classes(rows):
    random = np.random.default_rng(SEED)
    label, signal = random.integers(0, 100, rows), random.normal(size=(100, rows))
    signal[label, np.arange(rows)] += 3
    scores = {f"p_c{code}": column.round(6) for code, column in enumerate(softmax(signal, axis=0))}
    return {"label": np.char.add("c", label.astype(str)), **scores}, {}


def regression(rows):
    columns = plain(rows)
    return columns | {"label": sum(columns[name] for name in MODELS) / 3}, {"score": list(MODELS)}


def excel(rows):
    pd.DataFrame(plain(rows)).to_excel("data.xlsx", index=False)
    return None, {}


def chinese(rows):
    return plain(rows), {"lang": "zh-TW"}


def history(rows):
    for run in range(500):
        reportgen.evaluate(pd.DataFrame(predictions(300, run)), history="runs")
    return plain(rows), {"history": "runs"}


FEATURES = {
    feature.__name__: feature
    for feature in (
        *(default, ties, rare, text_labels, weights, clusters, join, segments, periods, baseline),
        *(twenty_models, hundred_classes, regression, excel, chinese, history),
    )
}


def costs(feature, rows):
    """Give the seconds of the whole command, and of a script that only evaluates through the API."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        columns, settings = feature(rows)
        file = "data.xlsx" if columns is None else "data.csv"
        if columns is not None:
            write(columns, Path(file))
        flags = [
            f"--{key.replace('_', '-')}={each}"
            for key, value in settings.items()
            for each in (value if isinstance(value, list) else [value])
        ]
        script = f"import reportgen; reportgen.evaluate({file!r}, **{settings!r})"
        return cost_of([REPORTGEN, "run", file, *flags]).seconds, cost_of(
            [sys.executable, "-c", script]
        ).seconds


def main():
    sizes = [int(word) for word in sys.argv[1:] if word.isdigit()] or [10_000, 1_000_000]
    chosen = [word for word in sys.argv[1:] if not word.isdigit()]
    print("| Feature |", *(f"Command, {rows:,} | API, {rows:,} |" for rows in sizes))
    print("|---|" + "---:|---:|" * len(sizes))
    for name, feature in FEATURES.items():
        if name in (chosen or FEATURES):
            seconds = (f"{each:.1f} s |" for rows in sizes for each in costs(feature, rows))
            print(f"| {name.replace('_', ' ')} |", *seconds, flush=True)


if __name__ == "__main__":
    main()
