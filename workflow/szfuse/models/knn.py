"""Nearest neighbours. Samples that tie with the last neighbour vote too."""

import numpy as np
from scipy.spatial.distance import cdist

from szfuse.config.table_models import KnnSettings
from szfuse.models.table_model import TableModel

RARE_VOTES = 3
"""The default neighbourhood is expected to hold at least this many of the rarer class."""
BLOCK = 256


class Knn(TableModel[KnnSettings]):
    def _learn(self, x: np.ndarray, labels: np.ndarray, settings: KnnSettings, seed: int) -> None:
        rarer = min(self.prevalence, 1 - self.prevalence)
        usual = round(min(max(np.sqrt(len(x)), RARE_VOTES / rarer), len(x) / 2))
        neighbours = min(settings.neighbours or usual, len(x))
        self.state = {"rows": x, "labels": labels, "neighbours": np.array(neighbours)}

    def _probability(self, x: np.ndarray) -> np.ndarray:
        return np.concatenate([self._vote(x[at : at + BLOCK]) for at in range(0, len(x), BLOCK)])

    def _vote(self, x: np.ndarray) -> np.ndarray:
        """One more vote, split by the prevalence, keeps probabilities off 0 and 1."""
        distances = cdist(x, self.state["rows"], "sqeuclidean")
        last = int(self.state["neighbours"]) - 1
        near = distances <= np.partition(distances, last, axis=1)[:, [last]] * (1 + 1e-9)
        return (near @ self.state["labels"] + self.prevalence) / (near.sum(axis=1) + 1)
