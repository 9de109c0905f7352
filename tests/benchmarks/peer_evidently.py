"""Evidently's classification preset, one page per model. Usage: peer_evidently.py PREDICTIONS FOLDER."""

import sys
from pathlib import Path

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

data, out = pd.read_csv(sys.argv[1]), Path(sys.argv[2])
out.mkdir(exist_ok=True)
for name in data.columns.drop("label"):
    roles = DataDefinition(classification=[BinaryClassification(target="label", prediction_probas=name)])
    dataset = Dataset.from_pandas(data[["label", name]], data_definition=roles)
    Report([ClassificationPreset()]).run(dataset).save_html(str(out / f"{name}.html"))
