"""Whether probabilities mean what they say."""

import numpy as np


def reliability(labels: np.ndarray, probability: np.ndarray, bins: int) -> np.ndarray:
    """Mean probability, share of positives and count, in bins of about equal counts."""
    edges = np.unique(np.quantile(probability, np.arange(1, bins) / bins))
    where = edges.searchsorted(probability)
    counts = np.bincount(where)
    used = counts > 0
    means = (np.bincount(where, values)[used] / counts[used] for values in (probability, labels))
    return np.column_stack([*means, counts[used]])


def calibration_error(labels: np.ndarray, probability: np.ndarray, bins: int) -> float:
    """The mean gap between predicted and observed, over the bins of `reliability`."""
    predicted, observed, counts = reliability(labels, probability, bins).T
    return float(np.average(abs(predicted - observed), weights=counts))


def calibration_line(labels: np.ndarray, probability: np.ndarray) -> tuple[float, float]:
    """Intercept and slope of the labels' logistic regression on the predicted log-odds.

    They are 0 and 1 when calibration is perfect, and NaN when the classes do not overlap.
    """
    clipped = probability.astype(float).clip(1e-6, 1 - 1e-6)
    odds = np.log(clipped / (1 - clipped))
    positives, negatives = odds[labels == 1], odds[labels != 1]
    if not len(positives) or not len(negatives):
        return np.nan, np.nan
    if positives.min() >= negatives.max() or negatives.min() >= positives.max():
        return np.nan, np.nan
    design, line = np.column_stack([np.ones(len(odds)), odds]), np.zeros(2)
    for _ in range(50):
        fitted = (1 + np.tanh(design @ line / 2)) / 2
        curvature = (design.T * fitted * (1 - fitted)) @ design
        step = np.linalg.lstsq(curvature, design.T @ (labels - fitted))[0]
        line += step
        if abs(step).max() < 1e-8:
            return float(line[0]), float(line[1])
    return np.nan, np.nan
