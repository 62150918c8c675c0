"""The curves under `plots/`, each averaged over the repeats."""

from collections.abc import Callable

import numpy as np

from szfuse.evaluation.estimates import MIN_PEOPLE, Run, Runs, mean_auc, paired
from szfuse.report.scores import LEARNING, Rows, Scores
from szfuse.stats import curves
from szfuse.stats.calibration import reliability

PEOPLE_PER_BIN = 15


def _on_grid(
    scores: Scores, grid: np.ndarray, curve: Callable[[Run], np.ndarray], *columns: str
) -> Rows:
    for model, runs in scores.headline.items():
        mean = np.mean([curve(run) for run in runs], axis=0)
        for point in np.column_stack([grid, mean]).tolist():
            yield {"model": model, **dict(zip(columns, point, strict=True))}


def roc(scores: Scores) -> Rows:
    columns = ("false_positive_rate", "true_positive_rate")
    return _on_grid(scores, curves.GRID, lambda r: curves.roc(r.label, r.probability), *columns)


def precision_recall(scores: Scores) -> Rows:
    def curve(run: Run) -> np.ndarray:
        return curves.precision_recall(run.label, run.probability)

    return _on_grid(scores, curves.GRID, curve, "recall", "precision")


def decision(scores: Scores) -> Rows:
    def curve(run: Run) -> np.ndarray:
        choices = (run.probability, np.ones(len(run.label)))
        return np.column_stack([curves.net_benefit(run.label, risk) for risk in choices])

    return _on_grid(scores, curves.RISKS, curve, "threshold", "net_benefit", "treat_all")


def coverage(scores: Scores) -> Rows:
    sizes = {model: len(runs[0].sample) for model, runs in scores.headline.items()}
    columns = ("coverage", "entropy", "accuracy", "trust")
    points = _on_grid(scores, curves.COVERAGES, lambda r: curves.coverage(*r.calls), *columns)
    return (row for row in points if row["coverage"] * sizes[row["model"]] >= MIN_PEOPLE)


def calibration_bins(scores: Scores, runs: Runs) -> int:
    return int(np.clip(scores.scorer.people(runs[0].sample) // PEOPLE_PER_BIN, 2, 10))


def calibration(scores: Scores) -> Rows:
    for model, runs in scores.headline.items():
        labels = np.concatenate([run.label for run in runs])
        probability = np.concatenate([run.probability for run in runs])
        bins = reliability(labels, probability, calibration_bins(scores, runs))
        for predicted, observed, count in bins:
            if count >= MIN_PEOPLE * len(runs):
                yield {"model": model, "predicted": predicted, "observed": observed}


def permuted(scores: Scores) -> Rows:
    for model, runs in scores.scheme("permutation").items():
        for run in runs:
            yield {"model": model, "permutation": run.repeat, "auc": mean_auc((run,))}


def learning(scores: Scores) -> Rows:
    """AUC against the number of training people. The last point is the same repeats' own folds."""
    steps: dict[str, dict[int, Runs]] = {}
    for model, percent, runs in scores.family(LEARNING):
        whole = paired(scores.headline[model], runs)[0]
        steps.setdefault(model, {}).update({int(percent): runs, 100: whole})
    for model, sizes in steps.items():
        folds = scores.results.study.evaluation.folds
        training = scores.estimate(scores.headline[model]).size["people"] * (folds - 1) / folds
        for share, runs in sorted(sizes.items()):
            found = scores.estimate(runs)
            low, high = found.interval["auc"]
            place = {"model": model, "percent": share, "people": round(training * share / 100)}
            yield place | {"auc": found.value["auc"], "auc_low": low, "auc_high": high}
