"""Models against each other, against their ablations and against their own parts."""

from itertools import combinations
from typing import Any

import numpy as np

from szfuse.evaluation.estimates import Runs, paired
from szfuse.report.scores import SCHEMES, Rows, Scores
from szfuse.stats.comparisons import bootstrap_p, holm, paired_t, wilcoxon
from szfuse.stats.intervals import percentile_interval
from szfuse.stats.metrics import auc

PIECE_METRICS = ("accuracy", "balanced_accuracy", "sensitivity", "specificity", "f1")
ABLATIONS = {
    "fusion_vit": ("vit_spectrogram", "vit_scalogram", "vit_concat"),
    "cnn_transformer": ("cnn", "transformer", "densenet"),
    "resnet18_ase_mfcc": ("resnet18", "resnet18_ase", "resnet18_mfcc"),
}
"""The kinds of model that each paper sets beside its own, mostly by taking a part away."""


def _difference(scores: Scores, first: Runs, second: Runs, metric: str) -> dict[str, float]:
    """First less second, for paired predictions."""
    one, other = scores.estimate(first), scores.estimate(second)
    draws = one.draws[metric] - other.draws[metric]
    low, high = percentile_interval(draws)
    return {
        "difference": one.value[metric] - other.value[metric],
        "difference_low": low,
        "difference_high": high,
        "bootstrap_p": bootstrap_p(draws),
    }


def _by_fold(runs: Runs, metric: str) -> np.ndarray:
    folds = [*run.folds().values() for run in runs]
    if metric == "auc":
        return np.array([auc(fold.label, fold.probability) for fold in folds])
    return np.array([np.mean((f.probability >= f.threshold) == f.label) for f in folds])


def _with_holm(rows: list[dict[str, Any]], *tests: str) -> Rows:
    adjusted = {test: holm([row[f"{test}_p"] for row in rows]) for test in tests}
    for number, row in enumerate(rows):
        yield row | {f"{test}_holm_p": values[number] for test, values in adjusted.items()}


def comparisons(scores: Scores) -> Rows:
    """Every pair of models, on the samples that both scored."""
    test_to_train = 1 / (scores.results.study.evaluation.folds - 1)
    pairs = {
        names: paired(*(scores.headline[name] for name in names))
        for names in combinations(scores.headline, 2)
    }
    for metric in ("auc", "accuracy"):
        rows = []
        for (model, other), (first, second) in pairs.items():
            if not first:
                continue
            gaps = _by_fold(first, metric) - _by_fold(second, metric)
            gaps = gaps[~np.isnan(gaps)]
            rows.append(
                {"metric": metric, "model": model, "against": other}
                | {"people": scores.estimate(first).size["people"]}
                | _difference(scores, first, second, metric)
                | {"corrected_t_p": paired_t(gaps, test_to_train)}
                | {"plain_t_p": paired_t(gaps), "wilcoxon_p": wilcoxon(gaps)}
            )
        yield from _with_holm(rows, "bootstrap", "corrected_t")


def _against_whole(scores: Scores, column: str, pieces: dict[tuple[str, str], Runs]) -> Rows:
    """Each piece's score, and what the whole model gains over it on the same samples."""
    for model, runs in scores.headline.items():
        rows = []
        for (owner, name), piece in pieces.items():
            whole, shared = paired(runs, piece) if owner == model else ((), ())
            if whole:
                found = scores.estimate(shared)
                rows.append(
                    {"model": model, column: name, **found.row("auc")}
                    | {key: found.value[key] for key in PIECE_METRICS}
                    | {"whole_auc": scores.estimate(whole).value["auc"]}
                    | _difference(scores, whole, shared, "auc")
                )
        yield from _with_holm(rows, "bootstrap")


def ablations(scores: Scores) -> Rows:
    kinds = {model: scores.results.recipes[model].kind for model in scores.headline}
    pieces = {
        (model, other): runs
        for model, kind in kinds.items()
        for other, runs in scores.headline.items()
        if kinds[other] in ABLATIONS.get(kind, ())
    }
    for (model, scheme, task), runs in scores.runs.items():
        if task is None and not scheme.startswith(SCHEMES):
            pieces[model, scheme] = runs
    return _against_whole(scores, "ablation", pieces)


def parts(scores: Scores) -> Rows:
    pieces = {
        (model, task): runs
        for (model, scheme, task), runs in scores.runs.items()
        if scheme == "cv" and task is not None and task not in scores.rare
    }
    return _against_whole(scores, "part", pieces)
