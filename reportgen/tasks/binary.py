"""Two classes: an event, and its absence."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from reportgen.audit.grades import grade
from reportgen.count.rows import BinaryRows, Counted
from reportgen.count.tally import Block, Cells, Mass, Tally
from reportgen.measures import SLICE_MEASURES, SMALL
from reportgen.metrics import calibration, curves, ranking, rates
from reportgen.metrics.bands import even_edges, score_bands
from reportgen.metrics.differences import Difference, correlated, mcnemar
from reportgen.metrics.intervals import undefined
from reportgen.report import (
    Calibration,
    Candidate,
    Confusion,
    Curves,
    Estimate,
    Metrics,
    Model,
    RocOrder,
    Scores,
)
from reportgen.sample import ModelInfo
from reportgen.settings import Settings
from reportgen.tasks.decisions import candidates, stakes_of
from reportgen.tasks.task import Assessed, Measured, PairedTest

_NO_ROWS = Cells(Mass(), Mass(), Mass(), Mass())


class Pairing(NamedTuple):
    influence: Any
    outline: ranking.Outline | None


class _Figures(NamedTuple):
    """What a whole sample and a slice have in common."""

    totals: Cells
    cells: Cells | None
    metrics: Metrics
    ranked: ranking.Ranking
    calibration: Calibration | None

    @property
    def rows(self) -> int:
        return round(sum(cell.rows for cell in self.totals))

    @property
    def positives(self) -> int:
        return round(self.totals.tp.rows + self.totals.fn.rows)


@dataclass
class Binary:
    settings: Settings
    rules: Mapping[str, str]
    headlines: tuple[str, ...] = ("auc", "accuracy")

    def assess(
        self, rows: BinaryRows, model: ModelInfo, earlier: Model | None, *, paired: bool
    ) -> Assessed[Pairing]:
        counted = rows.count_scores(model, paired=paired)
        tally, scores, options = counted.tally, None, []
        everyone = None if tally is None else tally.everyone()
        if tally is not None and everyone is not None:
            scores = _describe(everyone, model)
            fitted = {option.rule: option.cutoff for option in earlier.candidates} if earlier else {}
            rule = self.rules.get(model.name)
            options = candidates(tally, model, rule, scores.probabilities, stakes_of(self.settings), fitted)
        # The column of predicted classes decides the confusion matrix, so no threshold is in use.
        if counted.cells:
            options = [replace(option, in_use=False) for option in options]
        threshold = next((option.cutoff for option in options if option.in_use), None)
        figures = self._figures(counted, rows.weighted, threshold, scores, in_full=True)
        if self.settings.prevalence and figures.rows:
            # It was assumed, not estimated, so it has no interval.
            figures.metrics["prevalence"] = Estimate(figures.metrics["prevalence"].value)
        labelled = tally if tally is not None and len(tally) else None
        result = Model(
            name=model.name,
            rows=figures.rows,
            positives=figures.positives,
            threshold=threshold,
            metrics=figures.metrics,
            grades=grade(figures.metrics, provisional=figures.ranked.small),
            confusion=_confusion(figures.cells) if figures.cells and figures.rows else None,
            bands=score_bands(labelled, even_edges(labelled, self.settings.bands), model.levels)
            if labelled
            else [],
            design_effect=figures.ranked.design_effect,
            widened=figures.ranked.widened,
            classes_given=counted.cells is not None,
            scores=scores,
            curves=self._curves(labelled, model, options, threshold, figures.ranked.ks_step)
            if labelled
            else None,
            candidates=options,
            calibration=figures.calibration,
            pooling=None if tally is None else tally.pooling,
        )
        outline = ranking.outline(labelled) if paired and labelled and labelled.has_both_classes else None
        return Assessed(result, everyone, Pairing(counted.influence, outline))

    def measure(self, rows: BinaryRows, model: Model, *, in_full: bool) -> Measured:
        counted = rows.count_scores(_info(rows, model), paired=False)
        figures = self._figures(counted, rows.weighted, model.threshold, model.scores, in_full=in_full)
        tally = counted.tally
        predictions, pooling = (None, None) if tally is None else (tally.everyone, tally.pooling)
        return Measured(
            figures.rows, figures.metrics, figures.ranked.small, predictions, figures.positives, pooling
        )

    def _figures(
        self,
        counted: Counted,
        weighted: bool,
        threshold: float | None,
        scores: Scores | None,
        *,
        in_full: bool,
    ) -> _Figures:
        tally, cells, stakes = counted.tally, counted.cells, stakes_of(self.settings)
        if cells is None and tally is not None and threshold is not None:
            cells = tally.cells(tally.step(threshold))
        totals = cells or (_NO_ROWS if tally is None else tally.cells(0))
        if tally is None:
            small = min((totals.tp + totals.fn).rows, (totals.fp + totals.tn).rows) < SMALL
            ranked = ranking.Ranking(
                dict.fromkeys(("auc", "gini", "ks", "ks_cutoff"), undefined("no_scores")), small
            )
        else:
            ranked = ranking.ranking(tally)
        metrics = dict(ranked.metrics)
        if in_full:
            metrics["average_precision"] = (
                undefined("no_scores") if tally is None else ranking.average_precision(tally)
            )
            decided = rates.at_threshold(totals, weighted, stakes)
        else:
            decided = rates.proportions(
                totals, weighted, (*SLICE_MEASURES["binary"], "accuracy", "precision", "specificity")
            )
        if not any(cell.rows for cell in totals):
            decided = dict.fromkeys(decided, undefined("no_labels"))
        elif cells is None:
            kept = {key: value for key, value in decided.items() if key in ("prevalence", "nir")}
            decided = dict.fromkeys(decided, undefined("no_threshold")) | kept
        truthful, detail = self._calibration(tally, scores, in_full)
        return _Figures(totals, cells, metrics | decided | truthful, ranked, detail)

    def _calibration(
        self, tally: Tally | None, scores: Scores | None, in_full: bool
    ) -> tuple[Metrics, Calibration | None]:
        if tally is None or scores is None:
            reason = "no_scores"
        elif not scores.probabilities:
            reason = "not_probabilities"
        elif not len(tally):
            reason = "no_labels"
        elif in_full:
            return calibration.calibration(tally, self.settings.bands)
        else:
            return calibration.essentials(tally), None
        return dict.fromkeys(calibration.KEYS if in_full else calibration.KEYS[:2], undefined(reason)), None

    def _curves(
        self, tally: Tally, model: ModelInfo, options: list[Candidate], threshold: float | None, ks_step: int
    ) -> Curves:
        steps = curves.telling_steps(tally, [ks_step])
        named = {option.cutoff: option.printed for option in reversed(options)}
        edges = (
            np.arange(0.5, len(model.levels) + 1, dtype=np.float64)
            if model.levels
            else curves.bin_edges(*curves.usual_range(tally))
        )
        return Curves(
            by_depth=curves.by_depth(tally, steps),
            by_cutoff=curves.by_cutoff(
                tally, steps, named, threshold, stakes_of(self.settings), model.levels
            ),
            histogram=curves.histogram(
                tally, edges, positive=tally.positives.weight, negative=tally.negatives.weight
            ),
            ks_depth=float(tally.flagged[ks_step]) / tally.total.weight if ks_step else None,
            at_fifth=score_bands(tally, even_edges(tally, 5)[:2], model.levels)[0],
        )

    def paired_test(self, rows: BinaryRows, pairings: Mapping[str, Pairing]) -> PairedTest:
        names = [name for name, pairing in pairings.items() if pairing.influence is not None]
        covariance = (
            rows.covariance([pairings[name].influence for name in names])
            if len(names) > 1
            else np.zeros((0, 0))
        )

        def test(first: Model, second: Model, measure: str) -> Difference:
            if measure == "auc":
                shared = float(covariance[names.index(first.name), names.index(second.name)])
                return correlated(first.metrics["auc"], second.metrics["auc"], shared)
            decisions = ((_info(rows, model), model.threshold) for model in (first, second))
            return mcnemar(
                rows.disagreement(*decisions), simple=not (rows.weighted or rows.info.cluster_column)
            )

        return test

    def roc_order(self, first: Pairing, second: Pairing) -> RocOrder | None:
        return ranking.dominance(first.outline, second.outline) if first.outline and second.outline else None


def _info(rows: BinaryRows, model: Model) -> ModelInfo:
    return next(info for info in rows.info.models if info.name == model.name)


def _describe(tally: Tally, model: ModelInfo) -> Scores:
    ends = {tally.sign * tally.start(0), tally.cutoff(len(tally))}
    largest = max(map(_largest_tie, tally.blocks())) if len(tally) < tally.total.rows else 0.0
    return Scores(
        probabilities=not (model.reversed or model.levels) and all(0 <= end <= 1 for end in ends),
        reversed=model.reversed,
        levels=list(model.levels),
        distinct=len(tally),
        largest_tie=min(largest / tally.total.weight, 1.0),
        only_zero_and_one=len(tally) == 2 and ends == {0, 1},
    )


def _largest_tie(block: Block) -> float:
    positives, negatives = block.added
    tied = positives.rows + negatives.rows > 1
    return float((positives.weight + negatives.weight).max(where=tied, initial=0))


def _confusion(cells: Cells) -> Confusion:
    tp, fp, fn, tn = (curves.amount(cell.weight) for cell in cells)
    return {"tp": tp, "fp": fp, "fn": fn, "tn": tn}
