"""The two learners that `auto` fits on a view: a line, and a smooth surface (an RBF kernel)."""

import numpy as np

from szfuse.stats.left_out_ridge import LeftOutRidge, first_as_good
from szfuse.stats.splits import inner_folds

LANDMARKS = 400
STRONGEST = 10
WIDE = 100
"""From this many columns, a few strong ones would drown in a ridge, so a sparse line is tried too."""
CLEARLY = 1.5
"""The sparse line replaces the ridge if it is better by this many standard errors."""

State = dict[str, np.ndarray]


class Learners:
    """What can be worked out before the labels are seen."""

    def __init__(self, x: np.ndarray, groups: np.ndarray) -> None:
        self._x, self._groups = x, groups
        landmarks = x[:: -(-len(x) // LANDMARKS)]
        self._kernel = {"landmarks": landmarks.copy(), "width": np.array([x.var(axis=0).sum()])}
        power, vectors = np.linalg.eigh(_similarity(landmarks, self._kernel))
        kept = power > 1e-6 * power.max()
        self._whitening = vectors[:, kept] / np.sqrt(power[kept])
        similar = _similarity(x, self._kernel)
        self._kernel["usual"] = similar.mean(axis=0)
        self._linear = LeftOutRidge(x, groups)
        self._smooth = LeftOutRidge((similar - self._kernel["usual"]) @ self._whitening, groups)

    def fit(self, labels: np.ndarray, seed: int, *, sparse: bool) -> tuple[State, np.ndarray]:
        """What `scores` needs, and each sample's scores from fits without its person, as [sample, learner]."""
        linear, unseen_linear = self._linear.fit(labels)
        smooth, unseen_smooth = self._smooth.fit(labels)
        if (
            sparse
            and self._x.shape[1] >= WIDE
            and (folds := inner_folds(labels, self._groups, 5, seed))
        ):
            unseen = np.empty(len(labels))
            for train, test in folds:
                unseen[test] = self._x[test] @ self._strongest(labels, train)
            if first_as_good(np.array([unseen_linear, unseen]), labels, CLEARLY):
                linear, unseen_linear = self._strongest(labels, np.arange(len(labels))), unseen
        state = self._kernel | {"smooth": self._whitening @ smooth, "linear": linear}
        return state, np.column_stack([unseen_smooth, unseen_linear])

    def _strongest(self, labels: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Weights on the columns that differ most between the classes, by how far each stands out."""
        contrast = np.zeros(len(labels))
        contrast[rows] = labels[rows] - labels[rows].mean()
        difference = contrast @ self._x
        weights = np.maximum(np.abs(difference) - np.sort(np.abs(difference))[-STRONGEST - 1], 0)
        return np.sign(difference) * weights / max(np.linalg.norm(weights), 1e-12)


def scores(x: np.ndarray, state: State) -> np.ndarray:
    """As [sample, learner]."""
    smooth = (_similarity(x, state) - state["usual"]) @ state["smooth"]
    return np.column_stack([smooth, x @ state["linear"]])


def _similarity(x: np.ndarray, kernel: State) -> np.ndarray:
    marks = kernel["landmarks"]
    distance = (x**2).sum(axis=1)[:, None] + (marks**2).sum(axis=1) - 2 * x @ marks.T
    return np.exp(-distance / kernel["width"])
