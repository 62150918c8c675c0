"""Zero-phase filters."""

from functools import lru_cache

import numpy as np
from scipy import signal

NOTCH_WIDTH_HZ = 2.0


def band_pass(
    data: np.ndarray,
    rate: float,
    band: tuple[float, float],
    order: int = 4,
    notches: tuple[float, ...] = (),
) -> np.ndarray:
    """Butterworth and notch filters along time, forwards and backwards."""
    # Mirroring adds no step at the ends, as the default point reflection does at a noisy sample.
    pad = min(data.shape[-1] - 1, round(3 * rate / band[0]))
    sections = _sections(rate, band, order, notches)
    return signal.sosfiltfilt(sections, data, padtype="even", padlen=pad)


@lru_cache(32)
def _sections(
    rate: float, band: tuple[float, float], order: int, notches: tuple[float, ...]
) -> np.ndarray:
    sections = [signal.butter(order, band, "bandpass", fs=rate, output="sos")]
    for hertz in notches:
        if hertz < rate / 2:
            sections.append(signal.tf2sos(*signal.iirnotch(hertz, hertz / NOTCH_WIDTH_HZ, rate)))
    return np.concatenate(sections)
