"""Offline tabular Q-learning (CNN-Transformer paper, Eq. 20)."""

import numpy as np

TERMINAL = -1
TOLERANCE = 1e-9


def q_values(
    state: np.ndarray,
    action: np.ndarray,
    reward: np.ndarray,
    following: np.ndarray,
    trusted: np.ndarray,
    discount: float,
) -> np.ndarray:
    """The values [state, action] at which replaying these steps would change nothing.

    `following` is each step's next state, or `TERMINAL`. Cells that are not `trusted` are NaN, and
    are never the best action: a state that has no other is worth the mean of all its steps.
    """
    states, actions = trusted.shape
    counts = np.zeros((states, actions, states + 1))  # the last place is the terminal state
    np.add.at(counts, (state, action, following), 1)
    rewards = np.bincount(state * actions + action, reward, trusted.size).reshape(trusted.shape)
    steps = counts.sum(axis=2)
    value = np.zeros(states)
    while True:
        totals = rewards + discount * counts[..., :-1] @ value
        q = np.where(trusted, totals / np.maximum(steps, 1), np.nan)
        usual = totals.sum(axis=1) / np.maximum(steps.sum(axis=1), 1)
        best = np.where(trusted.any(axis=1), np.fmax.reduce(q, axis=1), usual)
        if np.abs(best - value).max() < TOLERANCE:
            return q
        value = best
