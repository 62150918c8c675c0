"""Changing the sampling rate."""

from fractions import Fraction
from functools import lru_cache

import numpy as np
from scipy import signal

ZERO_CROSSINGS = 16


def at_rate(data: np.ndarray, ratio: float, samples: int) -> np.ndarray:
    """Traces at `ratio` times their rate, cut or extended to this many samples.

    The filter is flat to 0.42 of the lower rate, and 80 dB down from 0.58, so nothing folds into the band.
    """
    up, down = Fraction(ratio).limit_denominator(10_000).as_integer_ratio()
    if up != down:
        level = data.mean(-1, keepdims=True)
        taps = _low_pass(max(up, down))
        data = signal.resample_poly(data - level, up, down, -1, taps, padtype="reflect") + level
    return data.take(np.arange(samples), axis=-1, mode="clip")


@lru_cache(8)
def _low_pass(factor: int) -> np.ndarray:
    return signal.firwin(2 * ZERO_CROSSINGS * factor + 1, 1 / factor, window=("kaiser", 8.0))
