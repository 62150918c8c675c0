"""Pitch and loudness through time, by the normalised autocorrelation of the voice's low band."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
import soxr

from szfuse.features.speech import mel

# Vowels have most of their power under 2 kHz, which even a telephone keeps.
RATE = 4000
HOP = 40
FRAMES_PER_SECOND = RATE // HOP
PERIODS = 3
# The autocorrelation is interpolated, since a high voice's period is only a few samples.
FINER = 2
# Every multiple of a period correlates as well as the period does; this favours the shortest.
OCTAVE_COST = 0.04
VOICED = 0.55


@dataclass(frozen=True)
class Track:
    """One value for every 10 ms."""

    hertz: np.ndarray
    periodicity: np.ndarray
    """From 0 for noise to 1 for an exactly repeating wave."""
    level_db: np.ndarray

    @property
    def periodic(self) -> np.ndarray:
        return self.periodicity > VOICED


def track(samples: np.ndarray, rate: int, lowest: float, highest: float) -> Track:
    low = soxr.resample(samples, rate, RATE)
    size = round(PERIODS * RATE / lowest)
    padded = 1 << (size * 3 // 2).bit_length()
    lags = np.arange(int(FINER * RATE / highest) - 1, int(FINER * RATE / lowest) + 2)
    above_rumble = np.fft.rfftfreq(padded, 1 / RATE) >= 0.8 * lowest
    taper = scipy.fft.irfft(mel.power(mel.hann(size)[None], padded), FINER * padded)[0]
    parts = []
    for frames in mel.frame_blocks(low, size, HOP, mel.frame_count(len(low), size, HOP)):
        products = scipy.fft.irfft(mel.power(frames, padded) * above_rumble, FINER * padded)
        energy = products[:, 0] / taper[0] + 1e-20
        lag, height = _best_peak(products[:, lags] / taper[lags] / energy[:, None], lags)
        parts.append([FINER * RATE / lag, height, 10 * np.log10(energy)])
    return Track(*np.concatenate(parts, axis=1))


def _best_peak(curves: np.ndarray, lags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each curve's best local maximum, refined by a parabola: its lag and its height."""
    before, middle, after = curves[:, :-2], curves[:, 1:-1], curves[:, 2:]
    is_peak = (middle > before) & (middle >= after)
    shift = is_peak * (after - before) / np.maximum(2 * (2 * middle - before - after), 1e-9)
    heights = is_peak * np.clip(middle + shift * (after - before) / 4, 0, 1)
    best = np.argmax(heights - OCTAVE_COST * np.log2(lags[1:-1], dtype=np.float32), axis=1)
    rows = np.arange(len(curves))
    return lags[1:-1][best] + shift[rows, best], heights[rows, best]
