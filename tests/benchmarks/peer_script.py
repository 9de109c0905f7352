"""The report that an analyst writes by hand: pandas, scikit-learn, eight charts and a table.

Usage: peer_script.py PREDICTIONS FOLDER. Each model's curves are computed once, and thinned for drawing.
"""

import base64
import io
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn import calibration, metrics
from weasyprint import HTML

source, out = Path(sys.argv[1]), Path(sys.argv[2])
data = pd.read_parquet(source) if source.suffix == ".parquet" else pd.read_csv(source)
y = data.pop("label").to_numpy()
titles = ["ROC", "KS", "Gain", "Lift", "Precision-recall", "Scores", "Calibration", "F1 by threshold"]
charts = {title: plt.subplots(figsize=(5, 3.5))[1] for title in titles}


def draw(title, x, y, name):
    step = max(1, len(x) // 1000)
    charts[title].plot(x[::step], y[::step], label=name)


summary = {}
for name in data:
    score = data[name].to_numpy()
    fpr, tpr, _ = metrics.roc_curve(y, score)
    precision, recall, cutoffs = metrics.precision_recall_curve(y, score)
    depth = tpr * y.mean() + fpr * (1 - y.mean())
    observed, predicted = calibration.calibration_curve(y, score, n_bins=10, strategy="quantile")
    tn, fp, fn, tp = metrics.confusion_matrix(y, score >= 0.5).ravel()
    summary[name] = {
        "AUC": metrics.auc(fpr, tpr),
        "KS": (tpr - fpr).max(),
        "Average precision": -(np.diff(recall) * precision[:-1]).sum(),
        "Accuracy": (tp + tn) / len(y),
        "Precision": tp / (tp + fp),
        "Recall": tp / (tp + fn),
        "Brier": metrics.brier_score_loss(y, score),
    }
    draw("ROC", fpr, tpr, name)
    draw("KS", depth, tpr - fpr, name)
    draw("Gain", depth, tpr, name)
    draw("Lift", depth[1:], tpr[1:] / depth[1:], name)
    draw("Precision-recall", recall, precision, name)
    draw("Calibration", predicted, observed, name)
    draw("F1 by threshold", cutoffs, (2 * precision * recall / (precision + recall + 1e-12))[:-1], name)
    for label in (0, 1):
        charts["Scores"].stairs(*np.histogram(score[y == label], 25, density=True), label=f"{name} {label}")

page = "<h1>Model report</h1>" + pd.DataFrame(summary).T.round(3).to_html()
for title, axes in charts.items():
    axes.set_title(title)
    axes.legend(loc="upper right")
    axes.figure.savefig(image := io.BytesIO(), format="svg", bbox_inches="tight")
    page += f'<img width="48%" src="data:image/svg+xml;base64,{base64.b64encode(image.getvalue()).decode()}">'
out.mkdir(exist_ok=True)
(out / "report.html").write_text(page)
HTML(string=page).write_pdf(out / "report.pdf")
