"""Covariances between channels in each band, over a whole recording: [1, band, channel, channel]."""

import numpy as np

from szfuse.config.eeg import Covariances, EegLayout
from szfuse.features.eeg.spectra import clipped, shares, transform
from szfuse.features.eeg.upstream import clean_windows
from szfuse.features.step import Product, Source


def compute(source: Source, settings: Covariances) -> Product:
    """A band's covariance is the sum of its cross-spectra, so no filter rings at a window's ends."""
    layout: EegLayout = source.layout
    windows = clean_windows(source)
    bands = clipped(settings.bands, layout.band)
    channels = windows.shape[1]
    matrices = np.zeros((len(bands), channels, channels))
    for first in range(0, len(windows), 64):
        hertz, coefficients = transform(windows[first : first + 64], layout.rate)
        for matrix, band in zip(matrices, bands.values(), strict=True):
            weights = shares(hertz, band)
            inside = coefficients[..., weights > 0] * np.sqrt(weights[weights > 0] / len(windows))
            flat = inside.transpose(1, 0, 2).reshape(channels, -1)
            matrix += (flat @ flat.conj().T).real
    levels = np.trace(matrices, axis1=1, axis2=2)[:, None, None] / channels + 1e-12
    matrices = (1 - settings.shrinkage) * matrices + settings.shrinkage * levels * np.eye(channels)
    symmetric = (matrices + matrices.transpose(0, 2, 1)) / 2
    return Product(symmetric[None], {"bands": {name: list(band) for name, band in bands.items()}})
