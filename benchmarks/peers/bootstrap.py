"""A 95% bootstrap interval for an AUC, beside SciPy's vectorised bootstrap."""

from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.harness import Sides
from szfuse.stats.intervals import DRAWS, Bootstrap, percentile_interval


def sides(size: str, folder: Path) -> Sides:
    people = {"small": 100, "large": 5000}[size]
    labels = np.arange(people) % 2
    scores = np.random.default_rng(0).normal(labels)

    def ours() -> tuple[float, float]:
        return percentile_interval(Bootstrap(people, 0).auc(labels, scores, np.arange(people)))

    def area(labels: np.ndarray, scores: np.ndarray, axis: int) -> np.ndarray:
        positives = labels.sum(axis)
        beaten = (stats.rankdata(scores, axis=axis) * labels).sum(axis)
        return (beaten - positives * (positives + 1) / 2) / (positives * (people - positives))

    def scipy() -> tuple[float, float]:
        options = {"paired": True, "n_resamples": DRAWS, "method": "percentile", "rng": 1}
        return stats.bootstrap((labels, scores), area, **options).confidence_interval

    def agree(mine: tuple[float, float], theirs: tuple[float, float], name: str) -> None:
        """The resamples differ, so the limits agree to a tenth of the interval's width."""
        np.testing.assert_allclose(mine, theirs, atol=(mine[1] - mine[0]) / 10, err_msg=name)

    return Sides(ours, {"scipy": scipy}, agree)
