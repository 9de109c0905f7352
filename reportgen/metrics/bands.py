"""Cut the ranking at shares of the rows. A tie that straddles an edge is shared pro rata."""

from collections.abc import Sequence

import numpy as np

from reportgen.count.tally import Side, Tally
from reportgen.metrics.thresholds import printed
from reportgen.report import Band
from reportgen.sample import Floats

FEW_SCORES = 30
"""Up to this many distinct scores, calibration tests and PSI give each its own band."""


def even_edges(tally: Tally, bands: int) -> Floats:
    """Give the weight flagged at each edge, from none to all."""
    return np.append(np.arange(bands) * tally.total.weight / bands, tally.total.weight)


def up_to(tally: Tally, side: Side, edges: Floats) -> Side:
    after = tally.flagged.searchsorted(edges, side="right")
    around = np.union1d(after - 1, after).clip(0, len(tally))
    return side.map(lambda running: np.interp(edges, tally.flagged[around], running[around]))


def score_bands(tally: Tally, edges: Floats, levels: Sequence[str] = ()) -> list[Band]:
    total, positives, negatives = (
        tally.total.weight,
        tally.positives.total.weight,
        tally.negatives.total.weight,
    )
    tp, fp = (up_to(tally, side, edges).weight.tolist() for side in (tally.positives, tally.negatives))
    slack = total * 1e-12
    firsts = tally.flagged.searchsorted(edges[:-1] + slack, side="right")
    lasts = tally.flagged.searchsorted(edges[1:] - slack)
    flagged = edges.tolist()
    return [
        Band(
            first=printed(tally.cutoff(firsts[end - 1]), tally, levels),
            last=printed(tally.cutoff(lasts[end - 1]), tally, levels),
            rows=(rows := flagged[end] - flagged[end - 1]),
            positives=tp[end] - tp[end - 1],
            rate=min((tp[end] - tp[end - 1]) / rows, 1.0),
            depth=round(flagged[end] / total, 15),
            gain=tp[end] / positives if positives else None,
            lift=tp[end] / positives * total / flagged[end] if positives else None,
            response=min(tp[end] / flagged[end], 1.0),
            ks=tp[end] / positives - fp[end] / negatives if positives and negatives else None,
        )
        for end in range(1, len(edges))
    ]
