"""Ridge regression whose leave-one-group-out scores come in closed form.

The decomposition needs no labels. Every penalty, and every permutation, then costs a few products.
"""

import numpy as np

PENALTIES = np.array([10, 3, 1, 0.3, 0.1, 0.03])
"""As multiples of the features' total variance, from the firmest."""


class LeftOutRidge:
    def __init__(self, x: np.ndarray, groups: np.ndarray) -> None:
        """`x` has centred columns."""
        wide = x.shape[1] > len(x)
        power, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
        kept = power > 1e-9 * power.max()
        self._x, self._power = x, power[kept]
        self._u = vectors[:, kept] if wide else x @ vectors[:, kept] / np.sqrt(self._power)
        self._penalties = PENALTIES * self._power.sum() / len(x)
        self._smoothing = self._power / (self._power + self._penalties[:, None])
        self._blocks = [(rows, self._inverses(rows)) for rows in _rows_by_size(groups)]

    def _inverses(self, rows: np.ndarray) -> np.ndarray:
        """For [group, member] rows: the inverse of I - H within each group, at each penalty."""
        u = self._u[rows]
        hats = [
            (u * smoothing) @ u.swapaxes(1, 2) + 1 / len(self._x) for smoothing in self._smoothing
        ]
        return np.linalg.inv(np.eye(rows.shape[1]) - np.array(hats))

    def fit(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights at the firmest penalty that does well, and the left-out scores there.

        Scores have no intercept: one fitted without a person leans away from that person's class.
        """
        centred = labels - labels.mean()
        projected = centred @ self._u
        residuals = centred - (self._smoothing * projected) @ self._u.T
        others = np.empty(len(labels))
        for rows, inverses in self._blocks:
            residuals[:, rows] = (inverses @ residuals[:, rows, None])[..., 0]
            others[rows] = -centred[rows].sum(axis=1, keepdims=True) / (len(labels) - rows.shape[1])
        unseen = centred - residuals - others
        best = first_as_good(unseen, labels, 1)
        weights = (self._u @ (projected / (self._power + self._penalties[best]))) @ self._x
        return weights, unseen[best]


def first_as_good(scores: np.ndarray, labels: np.ndarray, errors: float) -> int:
    """The first row of scores whose correlation with the labels is near the best row's.

    Near is within this many standard errors of the difference. Taking the best outright would
    follow the noise of a small study.
    """
    centred = scores - scores.mean(axis=1, keepdims=True)
    agreement = centred / (centred.std(axis=1, keepdims=True) + 1e-12) * (labels - labels.mean())
    behind = agreement[agreement.mean(axis=1).argmax()] - agreement
    return int(np.argmax(behind.mean(axis=1) <= errors * behind.std(axis=1) / np.sqrt(len(labels))))


def _rows_by_size(groups: np.ndarray) -> list[np.ndarray]:
    """For each size of group, the rows of the groups of that size, as [group, member]."""
    _, member, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    order = np.argsort(member, kind="stable")
    return [order[sizes[member[order]] == size].reshape(-1, size) for size in np.unique(sizes)]
