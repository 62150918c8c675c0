"""Curves on fixed grids, so that repeats can be averaged and no point is one person."""

import numpy as np

from szfuse.stats.metrics import ratio

GRID = np.linspace(0, 1, 101)
RISKS = GRID[1:-1]
COVERAGES = GRID[10::5]


def _calls(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """True and false positives as the threshold falls past each distinct score."""
    order = np.argsort(-scores, kind="stable")
    last = np.flatnonzero(np.append(np.diff(scores[order]), 1))
    hits = np.cumsum(labels[order] == 1)[last]
    return hits, last + 1 - hits


def roc(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The true positive rate at each false positive rate of `GRID`."""
    hits, alarms = (np.append(0, counts) for counts in _calls(labels, scores))
    if not hits[-1] or not alarms[-1]:
        return np.full(len(GRID), np.nan)
    return np.interp(GRID * alarms[-1] + 1e-9, alarms, hits / hits[-1])


def precision_recall(labels: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The precision at the highest threshold that reaches each recall of `GRID`."""
    hits, alarms = _calls(labels, scores)
    if not hits[-1] or not alarms[-1]:
        return np.full(len(GRID), np.nan)
    return (hits / (hits + alarms))[hits.searchsorted(np.maximum(GRID * hits[-1] - 1e-9, 1))]


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    """The area under the precision-recall steps."""
    hits, alarms = _calls(labels, scores)
    if not hits[-1] or not alarms[-1]:
        return np.nan
    return float(np.diff(hits, prepend=0) @ (hits / (hits + alarms)) / hits[-1])


def net_benefit(labels: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The decision curve: true positives per sample, less false ones at the odds of each risk."""
    hits, alarms = (
        len(scores) - np.sort(scores).searchsorted(RISKS)
        for scores in (probability[labels == 1], probability[labels != 1])
    )
    return (hits - alarms * RISKS / (1 - RISKS)) / len(labels)


def entropy(probability: np.ndarray) -> np.ndarray:
    """Each prediction's uncertainty in nats (Eq. 30 of the CNN-Transformer paper)."""
    both = np.stack([probability, 1 - probability]).clip(1e-12)
    return -(both * np.log(both)).sum(0)


def coverage(labels: np.ndarray, probability: np.ndarray, threshold: np.ndarray) -> np.ndarray:
    """What is gained by trusting only the surest predictions, at each share of `COVERAGES`.

    The columns are mean entropy, accuracy, and true positives per trusted decision (Eq. 41).
    Equally sure predictions are trusted in equal part, so the order of the rows does not matter.
    """
    doubt = entropy(probability).round(12)
    called = probability >= threshold
    _, level, sizes = np.unique(doubt, return_inverse=True, return_counts=True)
    trusted, seen = COVERAGES * len(labels), np.append(0, sizes.cumsum())
    columns = (doubt, called == labels, called & (labels == 1))
    totals = (np.append(0, np.bincount(level, column).cumsum()) for column in columns)
    return np.column_stack([ratio(np.interp(trusted, seen, total), trusted) for total in totals])


def drift(scores: np.ndarray, reference: np.ndarray, bins: int = 5) -> float:
    """The Kullback-Leibler divergence of one set of predictions from another (Eq. 35), in nats.

    The bins are quantiles of both sets together. Half a count in each keeps the result finite.
    """
    if not len(scores) or not len(reference):
        return np.nan
    edges = np.unique(np.quantile(np.append(scores, reference), np.arange(1, bins) / bins))
    counts = np.array(
        [np.bincount(edges.searchsorted(s), minlength=len(edges) + 1) for s in (scores, reference)]
    )
    counts = counts[:, counts.any(0)] + 0.5
    here, there = counts / counts.sum(1, keepdims=True)
    return float(here @ np.log(here / there))
