"""Morlet wavelet power of each window, in dB: [window, plane, row, column]."""

import numpy as np
from scipy import fft

from szfuse.config.eeg import EegLayout, Scalogram
from szfuse.features.eeg.images import axes, draw
from szfuse.features.eeg.upstream import clean_windows
from szfuse.features.eeg.wavelet_bank import wavelet_bank
from szfuse.features.step import Product, Source


def compute(source: Source, settings: Scalogram) -> Product:
    layout: EegLayout = source.layout
    windows = clean_windows(source)
    size, columns = windows.shape[-1], settings.columns
    bank = wavelet_bank(settings, layout.rate, layout.band, size)
    spectral = max(row[-1].reads.stop for row in bank.rows) - size
    heights = [sum(len(block.matrix) for block in row) for row in bank.rows]

    def power(some: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        # Traces run along the last axis, so that every sum below is over whole rows of memory.
        traces = some.reshape(-1, size)
        inputs = np.empty((size + spectral, len(traces)), np.float32)
        inputs[:size] = traces.T
        if spectral:
            inputs[size:] = fft.rfft(traces, bank.fft_size).view(np.float32)[:, :spectral].T
        planes = some.shape[1] if weights is None else len(weights)
        image = np.empty((len(bank.rows), columns * len(some), planes), np.float32)
        buffer = np.empty((max(heights), len(traces)), np.float32)
        for row, blocks in zip(image, bank.rows, strict=True):
            filled = 0
            for reads, matrix in blocks:
                np.matmul(matrix, inputs[reads], out=buffer[filled : filled + len(matrix)])
                filled += len(matrix)
            parts = buffer[:filled].reshape(columns, -1, len(traces))
            by_channel = np.einsum("cpt,cpt->ct", parts, parts).reshape(len(row), -1)
            row[:] = by_channel if weights is None else by_channel @ weights.T
        by_window = image.reshape(len(image), columns, len(some), planes).transpose(2, 3, 0, 1)
        return np.ascontiguousarray(by_window)

    seconds = (np.arange(columns) + 0.5) * size / columns / layout.rate
    notes = axes(layout, settings, bank.hertz, seconds)
    return Product(draw(windows, layout, settings, power), notes)
