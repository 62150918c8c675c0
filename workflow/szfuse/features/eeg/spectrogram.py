"""Short-time Fourier power of each window, in dB: [window, plane, row, column]."""

import numpy as np

from szfuse.config.eeg import EegLayout, Spectrogram
from szfuse.features.eeg.images import axes, draw
from szfuse.features.eeg.upstream import clean_windows
from szfuse.features.step import Product, Source

PAPER_FRAME = 256


def compute(source: Source, settings: Spectrogram) -> Product:
    layout: EegLayout = source.layout
    windows = clean_windows(source)
    size = windows.shape[-1]
    if settings.grid == "paper":
        frame, pad = PAPER_FRAME, PAPER_FRAME // 2
        hertz = np.fft.rfftfreq(frame, 1 / layout.rate)
        starts = np.arange(0, size + 1, frame // 2)
    else:
        frame, pad = min(size, max(4, round(settings.frame_seconds * layout.rate))), 0
        hertz = np.linspace(*layout.band, settings.rows)
        first = 0 if settings.columns > 1 else (size - frame) // 2
        starts = np.linspace(first, size - frame, settings.columns).round().astype(int)
    basis = _basis(frame, hertz, layout.rate)

    def power(some: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
        frames = np.pad(some, ((0, 0), (0, 0), (pad, pad))).take(
            starts[:, None] + np.arange(frame), -1
        )
        parts = np.square(frames.reshape(-1, frame) @ basis).reshape(*frames.shape[:3], 2, -1)
        image = (parts[..., 0, :] + parts[..., 1, :]).swapaxes(2, 3)
        return image if weights is None else np.einsum("pc,wcft->wpft", weights, image)

    seconds = (starts - pad + frame / 2) / layout.rate
    return Product(draw(windows, layout, settings, power), axes(layout, settings, hertz, seconds))


def _basis(frame: int, hertz: np.ndarray, rate: float) -> np.ndarray:
    """Tapered cosines, then sines, scaled so that squares are one-sided power per Hz."""
    taper = np.hamming(frame + 1)[:-1, None]
    phase = 2 * np.pi * np.outer(np.arange(frame) / rate, hertz)
    scale = np.sqrt(2 / rate / np.sum(taper**2))
    return (scale * taper * np.hstack([np.cos(phase), np.sin(phase)])).astype(np.float32)
