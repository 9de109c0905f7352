"""Time reading beside a bare pyarrow read of the same columns: python tests/benchmarks/reading.py"""

import argparse
import sys
import tempfile
import time
from collections import namedtuple
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from reportgen.read import read_dataset
from reportgen.settings import Settings

Case = namedtuple("Case", "name settings bare limit", defaults=[None])
PLAIN = pyarrow.csv.WriteOptions(quoting_style="none")


def predictions(rows, rng):
    label = (rng.random(rows) < 0.1).astype(np.int64)
    scores = {f"score_{name}": 1 / (1 + np.exp(2 - label - rng.normal(size=rows))) for name in "abc"}
    return {"label": label, **scores}


def csv_case(name, path, columns, limit=None, **settings):
    pyarrow.csv.write_csv(pa.table(columns), path, PLAIN)
    return Case(name, Settings(files=(str(path),), **settings), lambda: pyarrow.csv.read_csv(path), limit)


def cases(folder, rows):
    rng = np.random.default_rng(0)
    columns = predictions(rows, rng)
    path = folder / "predictions.csv"
    clean = csv_case("clean CSV", path, columns, limit=1.5)
    yield clean

    european = folder / "european.csv"
    european.write_bytes(path.read_bytes().replace(b",", b";").replace(b".", b","))
    yield Case("semicolons and decimal commas", Settings(files=(str(european),)), clean.bare, limit=3)

    yield csv_case("text labels", path, columns | {"label": np.array(["no", "yes"])[columns["label"]]})
    yield csv_case("an id column", path, {"id": np.arange(rows)} | columns)

    seconds = np.datetime64("2022-01-01", "s") + rng.integers(3 * 365 * 86400, size=rows).astype("m8[s]")
    slices = {"when": seconds, "region": np.char.add("r", rng.integers(100, size=rows).astype(str))}
    yield csv_case("timestamps and 100 segments", path, columns | slices, date="when", segment=("region",))

    ids, order = np.char.add("customer-", np.arange(rows).astype(str)), rng.permutation(rows)
    truth = csv_case("", folder / "truth.csv", {"id": ids[order], "label": columns["label"][order]})
    scores = {name: values for name, values in columns.items() if name != "label"}
    join = csv_case("a join on text ids", path, {"id": ids} | scores, truth=truth.settings.files[0])
    yield join._replace(bare=lambda: (join.bare(), truth.bare()))

    shares = rng.dirichlet(np.ones(100), rows // 10).round(6)
    classes = {f"p_{at}": shares[:, at] for at in range(100)}
    yield csv_case("100 classes, a tenth of the rows", path, {"label": shares.argmax(axis=1)} | classes)
    yield csv_case("regression", path, {"actual": rng.normal(size=rows), "prediction": rng.normal(size=rows)})

    workbook = folder / "predictions.xlsx"
    pd.DataFrame(columns).head(rows // 20).to_excel(workbook, index=False)
    settings = Settings(files=(str(workbook),))
    yield Case(
        "Excel, a twentieth, beside pandas", settings, lambda: pd.read_excel(workbook, engine="calamine")
    )

    parquet = folder / "predictions.parquet"
    pq.write_table(pa.table(predictions(10 * rows, rng)), parquet)
    yield Case("Parquet, ten times the rows", Settings(files=(str(parquet),)), lambda: pq.read_table(parquet))


def seconds_for(case):
    """Time the read, the read plus the hash that a run finishes beside its counting, and the bare read."""
    pool = pa.default_memory_pool()
    pool.release_unused()  # as in a fresh process, neither side finds its pages ready
    start = time.perf_counter()
    dataset = read_dataset(case.settings)
    read = time.perf_counter() - start
    list(dataset.inputs)
    hashed = time.perf_counter() - start
    del dataset
    pool.release_unused()
    start = time.perf_counter()
    case.bare()
    return read, hashed, time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    too_slow = False
    print(f"{'Input':36}{'reportgen':>10}{'bare':>8}{'ratio':>7}{'limit':>7}{'with SHA-256':>14}")
    with tempfile.TemporaryDirectory() as folder:
        for case in cases(Path(folder), options.rows):
            ours, hashed, bare = np.min([seconds_for(case) for _ in range(options.repeats)], axis=0)
            too_slow |= case.limit is not None and ours > case.limit * bare
            ratios = f"{ours / bare:7.2f}{case.limit or '':>7}{hashed / bare:14.2f}"
            print(f"{case.name:36}{ours:9.2f}s{bare:7.2f}s{ratios}", flush=True)
    return int(too_slow)


if __name__ == "__main__":
    sys.exit(main())
