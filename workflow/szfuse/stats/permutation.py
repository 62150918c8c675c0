"""The p-value of a permutation test."""

import numpy as np
from numpy.typing import ArrayLike


def permutation_p(observed: float, permuted: ArrayLike) -> float:
    """How often permuted labels score as well as the real ones, which count as one permutation."""
    null = np.asarray(permuted, float)
    null = null[~np.isnan(null)]
    if np.isnan(observed) or not len(null):
        return np.nan
    return float((1 + np.sum(null >= observed - 1e-12)) / (1 + len(null)))
