"""Morlet wavelet power of each window, in dB: [window, plane, row, column].

The transform is linear, so each row is one matrix product, built once from PyWavelets' response
to an impulse. It gives only the instants that the image needs, and a slow wavelet reads only the
few Fourier coefficients that it passes.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pywt
from scipy import fft

from szfuse.config.eeg import EegLayout, Scalogram
from szfuse.errors import UserError
from szfuse.features.eeg.images import axes, draw, pooled
from szfuse.features.eeg.upstream import clean_windows
from szfuse.features.step import Product, Source

PAPER_SCALES = np.arange(128, 0, -1)
REACH = 4.5
"""In SDs of a wavelet's envelope, in time or frequency. Beyond it, it is under 0.0001 of its peak."""
MAX_BANK_BYTES = 2**30


class Row(NamedTuple):
    reads: slice
    """Of a window's samples followed by its Fourier coefficients."""
    matrix: np.ndarray
    """To [part, column]. A column's power is the sum of its parts' squares."""


class Bank(NamedTuple):
    rows: list[Row]
    hertz: np.ndarray
    fft_size: int


def compute(source: Source, settings: Scalogram) -> Product:
    layout: EegLayout = source.layout
    windows = clean_windows(source)
    size, columns = windows.shape[-1], settings.columns
    bank = _bank(settings, layout.rate, layout.band, size)
    width = max(row.reads.stop for row in bank.rows) - size

    def power(some: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        traces = some.reshape(-1, size)
        if width > 0:
            traces = np.hstack(
                [traces, fft.rfft(traces, bank.fft_size).view(np.float32)[:, :width]]
            )
        planes = some.shape[1] if weights is None else len(weights)
        image = np.empty((len(some), planes, len(bank.rows), columns), np.float32)
        for number, (reads, matrix) in enumerate(bank.rows):
            parts = (traces[:, reads] @ matrix).reshape(*some.shape[:2], -1, columns)
            image[:, :, number] = pooled(np.einsum("wcpt,wcpt->wct", parts, parts), weights)
        return image

    seconds = (np.arange(columns) + 0.5) * size / columns / layout.rate
    return Product(
        draw(windows, layout, settings, power), axes(layout, settings, bank.hertz, seconds)
    )


@lru_cache(2)
def _bank(settings: Scalogram, rate: float, band: tuple[float, float], size: int) -> Bank:
    if settings.grid == "paper":
        wavelet, scales, envelope, turns = "morl", PAPER_SCALES.astype(float), 1.0, 5 / (2 * np.pi)
        hertz = pywt.scale2frequency(wavelet, scales) * rate
    else:
        envelope, turns = settings.cycles / (2 * np.pi), 1.0
        wavelet = f"cmor{2 * envelope**2:.6f}-1.0"
        # A window holds fewer than two cycles of anything slower.
        lowest = min(max(band[0], 2 * rate / size), (band[0] + band[1]) / 2)
        spread = np.geomspace if settings.spacing == "log" else np.linspace
        hertz = spread(lowest, band[1], settings.rows)
        scales = rate / hertz
    reach = math.ceil(REACH * envelope * scales.max()) + 2
    fft_size = fft.next_fast_len(max(size + reach, 2 * reach + 1), real=True)
    impulse = np.zeros(2 * reach + 1)
    impulse[reach] = 1
    responses = pywt.cwt(impulse, scales, wavelet, method="fft", precision=16)[0]
    circular = np.roll(np.pad(responses, ((0, 0), (0, fft_size - len(impulse)))), -reach, axis=1)

    rows, total = [], 0
    for scale, response in zip(scales, circular, strict=True):
        times = _instants(size, settings, envelope * scale)
        edges = (turns + np.array([-1, 1]) * REACH / (2 * np.pi * envelope)) * fft_size / scale
        bins = np.arange(max(0, int(edges[0])), math.ceil(edges[1]) + 1)
        if 2 * len(bins) < size and bins[-1] < fft_size // 2:
            reads = slice(size + 2 * bins[0], size + 2 * bins[-1] + 2)
            matrix = _from_spectrum(response, bins, times.ravel())
        else:
            reads, matrix = slice(0, size), response[times.ravel() - np.arange(size)[:, None]]
        if np.iscomplexobj(matrix):
            matrix = np.hstack([matrix.real, matrix.imag])
        # Denormal numbers in a wavelet's tails would slow every product down.
        matrix = np.where(np.abs(matrix) > 1e-12, matrix / math.sqrt(len(times)), 0)
        rows.append(Row(reads, matrix.astype(np.float32)))
        if (total := total + rows[-1].matrix.nbytes) > MAX_BANK_BYTES:
            raise UserError(
                f"windows of {size} samples are too long for this scalogram. Lower "
                "`eeg.cleaning.window_seconds`, `eeg.rate` or the scalogram's `rows`"
            )
    return Bank(rows, hertz, fft_size)


def _instants(size: int, settings: Scalogram, envelope: float) -> np.ndarray:
    """The samples whose power each column averages, as [instant, column].

    Power changes no faster than the wavelet's envelope, so two instants to its SD are enough.
    """
    span = size / settings.columns
    count = 1 if settings.grid == "paper" else math.ceil(min(span, 2 * span / envelope))
    return (
        (np.arange(settings.columns) + (np.arange(count)[:, None] + 0.5) / count) * span
    ).astype(int)


def _from_spectrum(response: np.ndarray, bins: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The matrix from the real and imaginary parts of a real signal's bins to its convolution."""
    size = len(response)
    gains = fft.fft(response) / size
    waves = np.exp(2j * np.pi * np.arange(size) / size)[np.outer(bins, times) % size]
    rising = gains[bins, None] * waves
    falling = (gains[-bins] * (bins > 0))[:, None] * waves.conj()
    matrix = np.stack([rising + falling, 1j * (rising - falling)], axis=1).reshape(-1, len(times))
    return matrix if np.iscomplexobj(response) else matrix.real
