"""The weighted mean of several probabilities, some of which may be missing, and its best weights."""

import numpy as np

# Each column starts with the credit of half a person. So few people give nearly equal weights,
# and no weight is 0, which would leave someone who has only that column without a score.
PRIOR = 0.5


def weighted_mean(probabilities: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of each row's known values, with the weights renormalised over them. NaN if there are none."""
    shares = ~np.isnan(probabilities) * weights
    with np.errstate(invalid="ignore"):
        return np.asarray((np.nan_to_num(probabilities) * shares).sum(axis=1) / shares.sum(axis=1))


def best_weights(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The point of the simplex at which `weighted_mean` makes the labels likeliest, found by EM."""
    scored = ~np.isnan(probabilities).all(axis=1)
    likelihood = np.where(labels[:, None] == 1, probabilities, 1 - probabilities)[scored]
    known = ~np.isnan(likelihood)
    likelihood = np.nan_to_num(likelihood.clip(1e-6))
    count = probabilities.shape[1]
    weights = np.full(count, 1 / count)
    for _ in range(5000):
        credit = weights * (likelihood.T @ (1 / (likelihood @ weights))) + PRIOR
        chances = known.T @ (1 / (known @ weights)) + PRIOR * count
        previous, weights = weights, credit / chances / (credit / chances).sum()
        if abs(weights - previous).max() < 1e-6:
            break
    return weights
