"""Short-time power spectra and their Mel bands, equal to librosa's but in float32 and in blocks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from szfuse.config.speech import SpeechLayout
from szfuse.errors import UserError

RANGE_DB = 80
# Few enough samples at a time to stay in the processor's cache.
BLOCK = 2**16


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


@lru_cache
def filters(layout: SpeechLayout, size: int, bands: int) -> tuple[np.ndarray, np.ndarray]:
    """librosa's filters up to the ceiling, as [bin, band], and each band's centre in Hz."""
    import librosa

    edges = librosa.mel_frequencies(bands + 2, fmax=layout.ceiling_hz)
    if edges[2] - edges[0] <= layout.rate / size:
        raise UserError(
            f"{bands} Mel bands under {layout.ceiling_hz:g} Hz are too narrow for frames of {size} "
            "samples. Lower log_mel.bands or raise log_mel.fft in the model's settings."
        )
    bank = librosa.filters.mel(sr=layout.rate, n_fft=size, n_mels=bands, fmax=layout.ceiling_hz)
    return np.ascontiguousarray(bank.T), edges[1:-1]


def decibels(powers: np.ndarray) -> np.ndarray:
    """In place. The floor only keeps the logarithm finite; callers set their own."""
    np.log10(np.maximum(powers, 1e-30, out=powers), out=powers)
    powers *= 10
    return powers


def cepstrum(bands_db: np.ndarray, count: int) -> np.ndarray:
    """The first MFCCs of log-Mel values whose last axis is bands."""
    return np.asarray(scipy.fft.dct(bands_db, norm="ortho")[..., :count])
