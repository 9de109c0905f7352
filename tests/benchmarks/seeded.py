"""Write seeded predictions of three models. Usage: seeded.py ROWS FILE."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet
from scipy.special import expit

MODELS = {"logit": 0.5, "tree": 1.0, "boost": 0.3}


def predictions(rows, seed=0):
    random = np.random.default_rng(seed)
    risk = random.normal(-1.6, 1.3, rows)
    label = (random.random(rows) < expit(risk)).astype(np.int64)
    return {"label": label} | {
        name: expit(risk + random.normal(0, noise, rows)) for name, noise in MODELS.items()
    }


def write(columns, path):
    (parquet.write_table if path.suffix == ".parquet" else csv.write_csv)(pa.table(columns), path)


if __name__ == "__main__":
    write(predictions(int(sys.argv[1])), Path(sys.argv[2]))
