"""Named features of a recording's clean windows: moments, band power and the log spectrum."""

import math

import numpy as np

from szfuse.config.eeg import EegFeatures, EegLayout
from szfuse.features.eeg.spectra import clipped, power_spectrum, shares
from szfuse.features.eeg.upstream import clean_windows
from szfuse.features.step import Product, Source

FLOOR = 1e-12


def compute(source: Source, settings: EegFeatures) -> Product:
    layout: EegLayout = source.layout
    windows = clean_windows(source)
    hertz, density = power_spectrum(windows, layout.rate)

    def power(band: tuple[float, float]) -> np.ndarray:
        return density @ shares(hertz, band) + FLOOR

    columns = _moments(windows) if settings.moments else {}
    bands = clipped(settings.bands, layout.band)
    columns |= {f"power_{name}": np.log10(power(band)) for name, band in bands.items()}
    total = power(layout.band)
    columns |= {f"relative_{name}": power(band) / total for name, band in bands.items()}
    if step := settings.spectrum_step:
        low, high = (round(edge / step, 6) for edge in layout.band)
        for k in range(math.ceil(low), math.floor(high)):
            mean_density = power((k * step, (k + 1) * step)) / step
            columns[f"spectrum_{(k + 0.5) * step:g}hz"] = np.log10(mean_density)
    features = {
        f"{channel}_{name}": float(values[row])
        for row, channel in enumerate(layout.channels)
        for name, values in columns.items()
    }
    return Product(features, {"bands": {name: list(band) for name, band in bands.items()}})


def _moments(windows: np.ndarray) -> dict[str, np.ndarray]:
    """Over all of a channel's samples. Kurtosis is the excess over a normal distribution's."""
    rows = []
    for channel in range(windows.shape[1]):
        values = windows[:, channel].astype(float).ravel()
        mean, sd = values.mean(), values.std()
        z = (values - mean) / (sd or 1)
        squares = z * z
        rows.append((mean, sd, np.mean(squares * z), np.mean(squares * squares) - 3))
    return dict(zip(("mean", "sd", "skewness", "kurtosis"), np.transpose(rows), strict=True))
