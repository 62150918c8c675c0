"""Logistic regression with a ridge penalty, by Newton's method.

It gives scikit-learn's coefficients without its start-up and per-call costs, which would dominate
the thousands of small refits of a permutation test.
"""

import numpy as np

MAX_STEPS = 100


def sigmoid(logit: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -logit))


def fit_logistic(
    x: np.ndarray, labels: np.ndarray, c: float, offset: np.ndarray | float = 0.0
) -> tuple[np.ndarray, float]:
    """The weights and intercept that minimise the summed log loss plus |weights|^2 / 2c.

    `offset` is added to every logit, and both classes must be present.
    """
    if x.shape[1] > len(x):
        # The weights lie in the span of the rows, so solve there.
        gram = x @ x.T
        gram[np.diag_indices_from(gram)] += 1e-10 * (1 + gram.diagonal().max())
        root = np.linalg.cholesky(gram)
        weights, intercept = fit_logistic(root, labels, c, offset)
        return np.linalg.solve(root.T, weights) @ x, intercept
    design = np.column_stack([x, np.ones(len(x))])
    penalty = np.append(np.full(x.shape[1], 1 / c), 1e-12)

    def loss(theta: np.ndarray) -> float:
        logit = design @ theta + offset
        return np.logaddexp(0, logit).sum() - labels @ logit + penalty @ theta**2 / 2

    theta = np.zeros(design.shape[1])
    current = loss(theta)
    for _ in range(MAX_STEPS):
        probability = sigmoid(design @ theta + offset)
        gradient = (probability - labels) @ design + penalty * theta
        weighted = design * np.sqrt(probability * (1 - probability))[:, None]
        step = np.linalg.solve(weighted.T @ weighted + np.diag(penalty), gradient)
        if gradient @ step < 1e-7:
            theta -= step
            break
        while (trial := loss(theta - step)) > current:
            step /= 2
        theta, current = theta - step, trial
    return theta[:-1], float(theta[-1])
