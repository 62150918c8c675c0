"""A wavelet transform as small matrices, built from PyWavelets' response to an impulse.

The matrices give only the instants that an image needs. A fast wavelet reads only the samples
near those instants, and a slow one only the few Fourier coefficients that it passes.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pywt
from scipy import fft

from szfuse.config.eeg import Scalogram

PAPER_SCALES = np.arange(128.0, 0, -1)
REACH = 4.2
"""In SDs of a wavelet's envelope, in time or frequency. There it is 0.00015 of its peak."""
TILE = 48
"""A matrix in time gives the instants within about this many samples."""


class Block(NamedTuple):
    reads: slice
    """Of a window's samples, followed by the real and imaginary parts of its Fourier coefficients."""
    matrix: np.ndarray
    """To the coefficients' parts, in order of time. A column's power is the sum of its squares."""


class Bank(NamedTuple):
    rows: list[list[Block]]
    hertz: np.ndarray
    fft_size: int


@lru_cache(2)
def wavelet_bank(settings: Scalogram, rate: float, band: tuple[float, float], size: int) -> Bank:
    if settings.grid == "paper":
        wavelet, scales, envelope, turns = "morl", PAPER_SCALES, 1.0, 5 / (2 * np.pi)
        hertz = pywt.scale2frequency(wavelet, scales) * rate
    else:
        envelope, turns = settings.cycles / (2 * np.pi), 1.0
        wavelet = f"cmor{2 * envelope**2:.6f}-1.0"
        # A window holds fewer than two cycles of anything slower.
        lowest = min(max(band[0], 2 * rate / size), (band[0] + band[1]) / 2)
        spread = np.geomspace if settings.spacing == "log" else np.linspace
        hertz = spread(lowest, band[1], settings.rows)
        scales = rate / hertz
    reaches = np.ceil(REACH * envelope * scales).astype(int) + 2
    longest = int(reaches.max())
    fft_size = fft.next_fast_len(max(size + longest, 2 * longest + 1), real=True)
    impulse = np.zeros(2 * longest + 1)
    impulse[longest] = 1
    responses = pywt.cwt(impulse, scales, wavelet, method="fft", precision=16)[0]
    circular = np.roll(np.pad(responses, ((0, 0), (0, fft_size - len(impulse)))), -longest, axis=1)

    rows = []
    for scale, reach, response in zip(scales, reaches, circular, strict=True):
        times = _instants(size, settings, envelope * scale)
        response = response / math.sqrt(len(times) / settings.columns)
        edges = (turns + np.array([-1, 1]) * REACH / (2 * np.pi * envelope)) * fft_size / scale
        bins = np.arange(max(0, int(edges[0])), math.ceil(edges[1]) + 1)
        tile = max(TILE, reach)
        if 2 * len(bins) < min(size, tile + 2 * reach) and bins[-1] < fft_size // 2:
            reads = slice(size + 2 * bins[0], size + 2 * bins[-1] + 2)
            rows.append([_block(reads, _from_spectrum(response, bins, times))])
            continue
        rows.append([])
        for some in np.array_split(times, min(len(times), max(1, size // tile))):
            reads = slice(max(0, some[0] - reach), min(size, some[-1] + reach + 1))
            lags = some[:, None] - np.arange(reads.start, reads.stop)
            rows[-1].append(_block(reads, response[lags]))
    return Bank(rows, hertz, fft_size)


def _instants(size: int, settings: Scalogram, envelope: float) -> np.ndarray:
    """The samples whose power the columns average, equally many for each.

    Power changes no faster than the wavelet's envelope, so two instants to its SD are enough.
    """
    span = size / settings.columns
    each = 1 if settings.grid == "paper" else math.ceil(min(span, 2 * span / envelope))
    return (2 * np.arange(each * settings.columns) + 1) * size // (2 * each * settings.columns)


def _from_spectrum(response: np.ndarray, bins: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The matrix from the real and imaginary parts of a real signal's bins to its convolution."""
    size = len(response)
    gains = fft.fft(response) / size
    waves = np.exp(2j * np.pi * np.arange(size) / size)[np.outer(times, bins) % size]
    rising, falling = gains[bins] * waves, gains[-bins] * (bins > 0) * waves.conj()
    matrix = np.stack([rising + falling, 1j * (rising - falling)], axis=2).reshape(len(times), -1)
    return matrix if np.iscomplexobj(response) else matrix.real


def _block(reads: slice, matrix: np.ndarray) -> Block:
    if np.iscomplexobj(matrix):
        matrix = np.stack([matrix.real, matrix.imag], axis=1).reshape(-1, matrix.shape[1])
    # Denormal numbers in a wavelet's tails would slow every product down.
    return Block(reads, np.where(np.abs(matrix) > 1e-12, matrix, 0).astype(np.float32))
