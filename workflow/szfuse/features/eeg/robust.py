"""Small measures that the cleaning steps share."""

import numpy as np

ENOUGH_SAMPLES = 50_000


def thinned(data: np.ndarray) -> np.ndarray:
    """Evenly spaced samples, enough for a statistic."""
    return data[..., :: 1 + data.shape[-1] // ENOUGH_SAMPLES]


def robust_sd(data: np.ndarray) -> np.ndarray:
    """The SD along time that the median absolute deviation implies."""
    some = thinned(data)
    return 1.4826 * np.median(np.abs(some - np.median(some, -1, keepdims=True)), -1)


def runs(mask: np.ndarray) -> np.ndarray:
    """The start and stop of each run of true values, as [run, 2]."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def evenly(count: int, most: int | None) -> np.ndarray:
    """At most this many of `count` positions, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most or count)).round().astype(int)
