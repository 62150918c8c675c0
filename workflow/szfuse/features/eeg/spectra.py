"""Spectra of windows, and bands within the pass band."""

from collections.abc import Mapping

import numpy as np
from scipy import fft


def transform(windows: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and Hann-tapered coefficients whose squares are one-sided power per Hz."""
    size = windows.shape[-1]
    taper = np.hanning(size + 1)[:-1]
    taper *= np.sqrt(2 / rate / np.sum(taper**2))
    return fft.rfftfreq(size, 1 / rate), fft.rfft(
        (windows - windows.mean(-1, keepdims=True)) * taper
    )


def power_spectrum(windows: np.ndarray, rate: float) -> tuple[np.ndarray, np.ndarray]:
    """Frequencies, and Welch's estimate over [window, channel, time] as [channel, frequency]."""
    total = 0.0
    for first in range(0, len(windows), 64):
        hertz, coefficients = transform(windows[first : first + 64], rate)
        total += np.sum(coefficients.real**2 + coefficients.imag**2, axis=0)
    return hertz, np.divide(total, len(windows))


def clipped(
    bands: Mapping[str, tuple[float, float]], limits: tuple[float, float]
) -> dict[str, tuple[float, float]]:
    """The bands' parts inside the pass band, lowest first. Without any, the pass band itself."""
    inside = {
        name: (max(low, limits[0]), min(high, limits[1]))
        for name, (low, high) in sorted(bands.items(), key=lambda band: (band[1], band[0]))
    }
    return {name: band for name, band in inside.items() if band[0] < band[1]} or {"all": limits}


def shares(hertz: np.ndarray, band: tuple[float, float]) -> np.ndarray:
    """How many Hz of each frequency's bin lie in a band."""
    half = hertz[1] / 2
    return (np.minimum(hertz + half, band[1]) - np.maximum(hertz - half, band[0])).clip(0)
