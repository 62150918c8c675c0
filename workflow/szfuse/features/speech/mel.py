"""Short-time power spectra and their Mel bands, equal to librosa's but in float32 and in blocks."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view
lazy import librosa

from szfuse.config.speech import SpeechLayout
from szfuse.errors import UserError

RANGE_DB = 80
# Few enough samples at a time to stay in the processor's cache.
BLOCK = 2**16
STRIPS = 4


def emphasised(samples: np.ndarray, start: int, stop: int, coefficient: float) -> np.ndarray:
    """`s[n] - coefficient * s[n - 1]` from `start` to `stop`, with silence beyond the recording."""
    result = np.zeros(stop - start, np.float32)
    piece = samples[start:stop]
    np.multiply(piece[:-1], np.float32(-coefficient), out=result[1 : len(piece)])
    result[0] = -coefficient * samples[start - 1] if 0 < start < len(samples) else 0
    result[: len(piece)] += piece
    return result


def frame_blocks(
    samples: np.ndarray, size: int, hop: int, count: int, emphasis: float = 0
) -> Iterator[np.ndarray]:
    """The first `count` frames under a Hann window, a few at a time, as [frame, sample]."""
    at_once = max(BLOCK // size, 1)
    for first in range(0, count, at_once):
        last = min(first + at_once, count) - 1
        piece = emphasised(samples, first * hop, last * hop + size, emphasis)
        yield sliding_window_view(piece, size)[::hop] * hann(size)


def frame_count(length: int, size: int, hop: int) -> int:
    return 1 + max(length - size, 0) // hop


def power(frames: np.ndarray, size: int | None = None) -> np.ndarray:
    """The squared modulus of each frame's spectrum."""
    parts = scipy.fft.rfft(frames, size).view(np.float32)
    parts *= parts
    return np.asarray(parts[:, ::2] + parts[:, 1::2])


@lru_cache
def hann(size: int) -> np.ndarray:
    return np.hanning(size + 1)[:-1].astype(np.float32)


class Filters:
    """librosa's Mel filters up to the ceiling. Most of that matrix is 0, so it is kept in strips."""

    def __init__(self, layout: SpeechLayout, size: int, bands: int) -> None:
        edges = librosa.mel_frequencies(bands + 2, fmax=layout.ceiling_hz)
        if edges[2] - edges[0] <= layout.rate / size:
            raise UserError(
                f"{bands} Mel bands under {layout.ceiling_hz:g} Hz are too narrow for frames of "
                f"{size} samples. Lower log_mel.bands or raise log_mel.fft in the model's settings."
            )
        self.centres: np.ndarray = edges[1:-1]
        """Of the bands, in Hz."""
        bank = librosa.filters.mel(sr=layout.rate, n_fft=size, n_mels=bands, fmax=layout.ceiling_hz)
        self._strips = []
        for strip in np.array_split(bank, STRIPS):
            used = np.flatnonzero(strip.any(axis=0))
            bins = slice(used[0], used[-1] + 1)
            self._strips.append((bins, np.ascontiguousarray(strip[:, bins].T)))

    def __call__(self, powers: np.ndarray) -> np.ndarray:
        """From [frame, bin] to [frame, band]."""
        return np.hstack([powers[:, bins] @ weights for bins, weights in self._strips])


filters = lru_cache(Filters)


def decibels(powers: np.ndarray) -> np.ndarray:
    """In place. The floor only keeps the logarithm finite; callers set their own."""
    np.log10(np.maximum(powers, 1e-30, out=powers), out=powers)
    powers *= 10
    return powers


def cepstrum(bands_db: np.ndarray, count: int) -> np.ndarray:
    """The first MFCCs of log-Mel values whose last axis is bands."""
    return np.asarray(scipy.fft.dct(bands_db, norm="ortho")[..., :count])
