"""MFCCs and spectral shape, over the frames that hold speech. None depends on the gain."""

from dataclasses import dataclass

import numpy as np

from szfuse.config.speech import SpeechLayout
from szfuse.features.speech import mel

BANDS = 64
FRAME_SECONDS = 0.046
ROLL_OFF = 0.85


@dataclass(frozen=True)
class Spectra:
    """A recording's pre-emphasised frames, which overlap by half."""

    seconds: np.ndarray
    """When each frame starts."""
    bands: np.ndarray
    """Mel power, as [frame, band]."""
    centres: np.ndarray
    """Of the bands, in Hz."""
    hertz: np.ndarray
    power: np.ndarray
    """The mean spectrum at `hertz`, up to half the rate, with the pre-emphasis undone."""


def spectra(samples: np.ndarray, layout: SpeechLayout, emphasis: float) -> Spectra:
    # A low ceiling makes narrow bands, which need longer frames.
    least = max(FRAME_SECONDS, 2 * BANDS / layout.ceiling_hz) * layout.rate
    size = 1 << round(np.log2(least))
    count = mel.frame_count(len(samples), size, size // 2)
    bank = mel.filters(layout, size, BANDS)
    bands, total = [], np.zeros(size // 2 + 1)
    for frames in mel.frame_blocks(samples, size, size // 2, count, emphasis):
        power = mel.power(frames)
        bands.append(bank(power))
        total += power.sum(axis=0)
    hertz = np.fft.rfftfreq(size, 1 / layout.rate)[1:]
    gain = abs(1 - emphasis * np.exp(-2j * np.pi * hertz / layout.rate)) ** 2
    density = 2 * total[1:] / (gain * count * layout.rate * (mel.hann(size) ** 2).sum())
    seconds = np.arange(count) * (size // 2) / layout.rate
    return Spectra(seconds, np.concatenate(bands), bank.centres, hertz, density)


def describe(bands: np.ndarray, centres: np.ndarray, mfccs: int) -> dict[str, float]:
    """The mean and SD over frames of each MFCC and each measure of shape."""
    bands = np.maximum(bands / bands.max(), 10 ** (-mel.RANGE_DB / 10))
    shares = bands / bands.sum(axis=1, keepdims=True)
    centroid = shares @ centres
    levels = 10 * np.log10(bands)
    octaves = np.log2(centres) - np.log2(centres).mean()
    columns = {f"mfcc_{n:02}": values for n, values in enumerate(mel.cepstrum(levels, mfccs).T)}
    columns |= {
        "spectral_centroid_hz": centroid,
        "spectral_spread_hz": np.sqrt(np.maximum(shares @ centres**2 - centroid**2, 0)),
        "spectral_roll_off_hz": centres[np.argmax(shares.cumsum(axis=1) >= ROLL_OFF, axis=1)],
        "spectral_flatness_db": levels.mean(axis=1) - 10 * np.log10(bands.mean(axis=1)),
        "spectral_slope_db_per_octave": levels @ octaves / (octaves @ octaves),
        "spectral_flux": abs(np.diff(shares, axis=0, prepend=shares[:1])).sum(axis=1),
    }
    means = {f"{name}_mean": values.mean() for name, values in columns.items()}
    return means | {f"{name}_sd": values.std() for name, values in columns.items()}
