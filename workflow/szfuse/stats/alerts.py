"""What a clinic would see if it acted on a set share of its forecasts."""

import numpy as np

from szfuse.stats.metrics import from_confusion


def best_threshold(labels: np.ndarray, probability: np.ndarray, metric: str) -> float:
    """The threshold at which a metric of `from_confusion` peaks, midway to the next lower score."""
    cuts = np.unique(probability)
    tn, fn = (np.searchsorted(np.sort(probability[labels == label]), cuts) for label in (0, 1))
    cells = np.array([tn, (labels == 0).sum() - tn, fn, (labels == 1).sum() - fn])
    best = int(from_confusion(cells)[metric].argmax())
    return float(cuts[max(best - 1, 0) : best + 1].mean())


def alerts_at(probability: np.ndarray, rate: float) -> np.ndarray:
    """The riskiest samples, as many as the rate allows. Samples that tie at the limit get none."""
    allowed = int(rate * len(probability) + 1e-9)
    return probability > np.append(np.sort(probability)[::-1], -np.inf)[allowed]


def days_of_warning(relapse: np.ndarray, days: np.ndarray, alert: np.ndarray) -> np.ndarray:
    """For each relapse, the days since its earliest alert; NaN if there was none.

    Each row is a visit whose window holds the relapse that `relapse` numbers, from 0.
    """
    warning = np.full(relapse.max(initial=-1) + 1, np.nan)
    np.fmax.at(warning, relapse[alert], days[alert])
    return warning
