"""How well probabilities match labels. Label 1 is the positive class; what is undefined is NaN."""

import numpy as np
from numpy.typing import ArrayLike

METRICS = (
    "auc",
    "accuracy",
    "balanced_accuracy",
    "sensitivity",
    "specificity",
    "precision",
    "f1",
    "mcc",
    "kappa",
    "brier",
)


def auc(labels: ArrayLike, scores: ArrayLike) -> float:
    """The chance that a positive outscores a negative, with ties as half. NaN with one class."""
    positive, values = np.asarray(labels) == 1, np.asarray(scores)
    negatives, positives = np.sort(values[~positive]), values[positive]
    if not len(negatives) or not len(positives) or np.isnan(values).any():
        return float("nan")
    twice = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return float(twice.sum() / (2 * len(negatives) * len(positives)))


def outcomes(labels: np.ndarray, probability: np.ndarray, threshold: ArrayLike) -> np.ndarray:
    """Each sample's cell: 0 true negative, 1 false positive, 2 false negative, 3 true positive."""
    return 2 * (labels == 1) + (probability >= np.asarray(threshold))


def confusion(labels: np.ndarray, probability: np.ndarray, threshold: ArrayLike) -> np.ndarray:
    """The number of samples in each cell of `outcomes`."""
    return np.bincount(outcomes(labels, probability, threshold), minlength=4)


def ratio(top: ArrayLike, bottom: ArrayLike, empty: float = np.nan) -> np.ndarray:
    """`top / bottom`, and `empty` where `bottom` is zero."""
    top, bottom = np.broadcast_arrays(np.asarray(top, float), np.asarray(bottom, float))
    return np.divide(top, bottom, out=np.full(top.shape, empty, float), where=bottom != 0)


def shares(cells: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The metrics that are plain proportions, each as (successes, trials)."""
    tn, fp, fn, tp = np.asarray(cells, float)
    return {
        "accuracy": (tp + tn, tn + fp + fn + tp),
        "sensitivity": (tp, tp + fn),
        "specificity": (tn, tn + fp),
        "precision": (tp, tp + fp),
    }


def from_confusion(cells: np.ndarray) -> dict[str, np.ndarray]:
    """The metrics that need a threshold. The first axis of `cells` is the four outcomes.

    A model that calls nobody positive has precision and MCC 0, as in scikit-learn. With one class,
    the only metrics are accuracy and that class's recall.
    """
    tn, fp, fn, tp = np.asarray(cells, float)
    found = {name: ratio(*share) for name, share in shares(cells).items()}
    agreement = tp * tn - fp * fn
    of_both = {
        "balanced_accuracy": (found["sensitivity"] + found["specificity"]) / 2,
        "precision": np.nan_to_num(found["precision"]),
        "f1": ratio(2 * tp, 2 * tp + fp + fn),
        "mcc": ratio(agreement, np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)), 0),
        "kappa": ratio(2 * agreement, (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)),
    }
    both = (tp + fn > 0) & (tn + fp > 0)
    return found | {name: np.where(both, value, np.nan) for name, value in of_both.items()}


def score(labels: np.ndarray, probability: np.ndarray, threshold: ArrayLike) -> dict[str, float]:
    """Every one of `METRICS`, in that order."""
    found = from_confusion(confusion(labels, probability, threshold))
    found["auc"] = np.asarray(auc(labels, probability))
    found["brier"] = ratio(np.sum((probability - labels) ** 2), len(labels))
    return {name: float(found[name]) for name in METRICS}


def per_class(cells: np.ndarray) -> np.ndarray:
    """Precision, recall, F1 and support, for negatives, positives, their mean and weighted mean."""
    matrix = np.asarray(cells, float).reshape(2, 2)
    right, support, called = matrix.diagonal(), matrix.sum(1), matrix.sum(0)
    classes = np.column_stack(
        [ratio(right, called, 0), ratio(right, support), ratio(2 * right, support + called)]
    )
    rows = np.vstack([classes, classes.mean(0), support @ classes / support.sum()])
    return np.column_stack([rows, [*support, support.sum(), support.sum()]])


def predictive_values(
    sensitivity: ArrayLike, specificity: ArrayLike, prevalence: float
) -> tuple[np.ndarray, np.ndarray]:
    """How often a positive and a negative call are right, where the condition is this common."""
    found = np.asarray(sensitivity) * prevalence
    cleared = np.asarray(specificity) * (1 - prevalence)
    return (
        ratio(found, found + 1 - prevalence - cleared),
        ratio(cleared, cleared + prevalence - found),
    )
