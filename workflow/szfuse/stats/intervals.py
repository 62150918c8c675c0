"""95% intervals: a bootstrap of people, and score intervals for where it is too sure of itself."""

from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from szfuse.stats.metrics import from_confusion, outcomes, ratio

DRAWS = 1000
Z = NormalDist().inv_cdf(0.975)
_CELLS_AT_ONCE = 250_000


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's score interval for a proportion."""
    hits, total = np.asarray(successes, float), np.asarray(trials, float)
    half = Z * np.sqrt(ratio(hits * (total - hits), total) + Z**2 / 4)
    centre, scale = hits + Z**2 / 2, total + Z**2
    return np.clip((centre - half) / scale, 0, 1), np.clip((centre + half) / scale, 0, 1)


def newcombe(auc: float, positives: float, negatives: float) -> tuple[float, float]:
    """The score interval for an AUC (method 5 of doi:10.1002/sim.2324). It has width even at 1."""
    if np.isnan(auc):
        return np.nan, np.nan
    others = (positives + negatives) / 2 - 1

    def limit(outside: float) -> float:
        inside = auc
        for _ in range(40):
            area = (inside + outside) / 2
            spread = 1 + others * ((1 - area) / (2 - area) + area / (1 + area))
            variance = area * (1 - area) * spread / (positives * negatives)
            if (area - auc) ** 2 <= Z**2 * variance:
                inside = area
            else:
                outside = area
        return inside

    return limit(0.0), limit(1.0)


def percentile_interval(draws: np.ndarray) -> tuple[float, float]:
    """The middle 95% of the draws that are defined."""
    defined = draws[~np.isnan(draws)]
    if not len(defined):
        return np.nan, np.nan
    low, high = np.percentile(defined, [2.5, 97.5])
    return float(low), float(high)


def widest(*intervals: tuple[ArrayLike, ArrayLike]) -> tuple[float, float]:
    """The shortest interval that holds all of these."""
    lows, highs = np.array(intervals, float).T
    return float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))


class Bootstrap:
    """Resamples of units: people, or families. A unit's samples come and go together.

    A resample is a weight for each unit, so nothing is sorted twice, and all the models that are
    scored with one `Bootstrap` are paired. `units` gives each sample's unit, counted from 0.
    """

    def __init__(self, size: int, seed: int, draws: int = DRAWS) -> None:
        random = np.random.default_rng(seed)
        self.weights = np.empty((size, draws), np.float32)
        for column in self.weights.T:
            column[:] = np.bincount(random.integers(size, size=size), minlength=size)

    def auc(self, labels: np.ndarray, scores: np.ndarray, units: np.ndarray) -> np.ndarray:
        """The AUC of each resample: a running count of the negatives that each positive beats."""
        order = np.argsort(scores, kind="stable")
        negative, positive = order[labels[order] != 1], order[labels[order] == 1]
        # A negative counts once from the first positive that ties it, and again past the last.
        places = [scores[positive].searchsorted(scores[negative], s) for s in ("left", "right")]
        cells = np.concatenate(places), np.tile(units[negative], 2)
        shape = len(positive) + 1, len(self.weights)
        passing = csr_array((np.ones(2 * len(negative), np.float32), cells), shape)
        step = max(1, _CELLS_AT_ONCE // max(shape))
        areas = []
        for start in range(0, self.weights.shape[1], step):
            weights = self.weights[:, start : start + step]
            passed, cases = (passing @ weights).cumsum(0), weights[units[positive]]
            beaten = (cases * passed[:-1]).sum(0, dtype=float)
            areas.append(ratio(beaten, cases.sum(0, dtype=float) * passed[-1]))
        return np.concatenate(areas)

    def total(self, values: np.ndarray, units: np.ndarray) -> np.ndarray:
        """The sum of the samples' values in each resample."""
        by_unit = np.bincount(units, values, minlength=len(self.weights))
        return np.einsum("u,ud->d", by_unit, self.weights)

    def score(
        self, labels: np.ndarray, probability: np.ndarray, threshold: ArrayLike, units: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Every metric of each resample."""
        cell = outcomes(labels, probability, threshold)
        cells = np.array([self.total(cell == each, units) for each in range(4)])
        return from_confusion(cells) | {
            "auc": self.auc(labels, probability, units),
            "brier": ratio(self.total((probability - labels) ** 2, units), cells.sum(0)),
        }
