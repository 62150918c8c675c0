"""How well each model did on the study's folds and hold-outs."""

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import Runs, mean_auc
from szfuse.report.scores import Rows, Scores
from szfuse.report.tables.curves import calibration_bins
from szfuse.stats import metrics as measure
from szfuse.stats.calibration import calibration_error, calibration_line
from szfuse.stats.curves import average_precision
from szfuse.stats.intervals import wilson
from szfuse.stats.permutation import permutation_p

CELLS = ("true_negatives", "false_positives", "false_negatives", "true_positives")


def metrics(scores: Scores) -> Rows:
    for model, runs in scores.headline.items():
        areas = pd.Series([mean_auc((run,)) for run in runs])
        yield {
            "model": model,
            **scores.estimate(runs).row(*measure.METRICS),
            "average_precision": np.mean([average_precision(r.label, r.probability) for r in runs]),
            "auc_sd_over_repeats": areas.std(),
        }


def folds(scores: Scores) -> Rows:
    for model, runs in scores.headline.items():
        for run in runs:
            for number, fold in run.folds().items():
                place = {"model": model, "repeat": run.repeat, "fold": number}
                yield place | {"samples": len(fold.sample)} | measure.score(*fold.calls)


def _mean_cells(runs: Runs) -> np.ndarray:
    return np.mean([measure.confusion(*run.calls) for run in runs], axis=0)


def confusion(scores: Scores) -> Rows:
    for model, runs in scores.headline.items():
        yield {"model": model, **dict(zip(CELLS, _mean_cells(runs), strict=True))}


def per_class(scores: Scores) -> Rows:
    names = [*scores.results.cohort.facts["classes"], "macro average", "weighted average"]
    for model, runs in scores.headline.items():
        table = np.mean([measure.per_class(measure.confusion(*run.calls)) for run in runs], axis=0)
        for name, (precision, recall, f1, support) in zip(names, table, strict=True):
            values = {"precision": precision, "recall": recall, "f1": f1}
            yield {"model": model, "class": name, "samples": round(support)} | values


def calibration(scores: Scores) -> Rows:
    for model, runs in scores.headline.items():
        bins = calibration_bins(scores, runs)
        intercept, slope = np.mean([calibration_line(r.label, r.probability) for r in runs], axis=0)
        errors = [calibration_error(run.label, run.probability, bins) for run in runs]
        yield {
            "model": model,
            "mean_predicted": np.mean([run.probability.mean() for run in runs]),
            "observed": runs[0].label.mean(),
            "intercept": intercept,
            "slope": slope,
            "calibration_error": np.mean(errors),
            "brier": scores.estimate(runs).value["brier"],
        }


def predictive_values(scores: Scores) -> Rows:
    """The limits are those that follow from the limits of sensitivity and specificity."""
    for model, runs in scores.headline.items():
        found = scores.estimate(runs)
        prevalence = scores.results.study.evaluation.prevalence or runs[0].label.mean()
        rates = ([found.value[n], *found.interval[n]] for n in ("sensitivity", "specificity"))
        row = {"model": model, "prevalence": prevalence}
        both = measure.predictive_values(next(rates), next(rates), prevalence)
        for name, values in zip(("ppv", "npv"), both, strict=True):
            row |= dict(zip((name, f"{name}_low", f"{name}_high"), values, strict=True))
        yield row


def permutation(scores: Scores) -> Rows:
    for model, runs in scores.scheme("permutation").items():
        observed = mean_auc(scores.headline[model][:1])
        permuted = pd.Series([mean_auc((run,)) for run in runs])
        yield {
            "model": model,
            "permutations": permuted.count(),
            "auc": observed,
            "permuted_mean": permuted.mean(),
            "permuted_95th": permuted.quantile(0.95),
            "p": permutation_p(observed, permuted),
        }


def holdout(scores: Scores) -> Rows:
    for model, runs in scores.scheme("holdout").items():
        for run in runs:
            found = measure.score(*run.calls)
            right, size = measure.shares(measure.confusion(*run.calls))["accuracy"]
            low, high = map(float, wilson(right, size))
            place = {"model": model, "seed": run.repeat, "samples": int(size), "right": int(right)}
            wilsons = {"accuracy": found["accuracy"], "accuracy_low": low, "accuracy_high": high}
            yield place | wilsons | found


def holdout_spread(scores: Scores) -> Rows:
    for model, runs in scores.scheme("holdout").items():
        seeds = pd.DataFrame([measure.score(*run.calls) for run in runs])
        for metric, values in seeds.items():
            low, median, high = values.quantile([0.025, 0.5, 0.975])
            yield {
                "model": model,
                "metric": metric,
                "seeds": values.count(),
                "mean": values.mean(),
                "sd": values.std(),
                "median": median,
                "percentile_2.5": low,
                "percentile_97.5": high,
                "least": values.min(),
                "most": values.max(),
            }
