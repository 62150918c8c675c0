"""From windows to finished scalograms: szfuse against fCWT, ssqueezepy, MNE and PyWavelets.

The image is the default one at 128 frequencies: a complex Morlet wavelet, a plane for each of 19
channels, and mean power in dB over four columns. A peer transforms, and NumPy finishes the image.
Each side builds its wavelets once, outside the timing, where its interface allows that.
"""

import ctypes
import os
import sys
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from benchmarks.harness import Sides
from szfuse.config.eeg import EegLayout, Scalogram
from szfuse.features.eeg import scalogram
from szfuse.features.eeg.scaling import normalise
from szfuse.features.step import Product, Source

RATE, SAMPLES, CHANNELS = 256, 512, 19
WINDOWS = {"small": 5, "large": 50}
SETTINGS = Scalogram(rows=128)
BAND = (2.0, 45.0)
HERTZ = np.geomspace(*BAND, SETTINGS.rows)
THREADS = int(os.environ.get("OMP_NUM_THREADS", "1"))
ENVELOPE = SETTINGS.cycles / (2 * np.pi)

Transform = Callable[[np.ndarray], np.ndarray]
"""From one window to its coefficients, [channel, frequency, time], highest frequency first."""


def sides(size: str, folder: Path) -> Sides:
    shape = (WINDOWS[size], CHANNELS, SAMPLES)
    windows = np.random.default_rng(0).normal(0, 20, shape).astype(np.float32)
    transforms = {
        "fCWT": with_fcwt(),
        "ssqueezepy": with_ssqueezepy(),
        "MNE": with_mne(),
        "PyWavelets": with_pywavelets(),
    }
    peers = {name: partial(finished, each, windows) for name, each in transforms.items()}
    return Sides(partial(ours, windows), dict(peers), agree, repeats=5)


def agree(found: np.ndarray, theirs: np.ndarray, peer: str) -> None:
    """Libraries scale each row and treat a window's ends in their own ways; the rest must match."""
    difference = (found.astype(float) - theirs)[:, :, HERTZ > 5, 1:-1]
    difference = np.abs(difference - difference.mean((0, 1, 3), keepdims=True))
    if difference.mean() > 0.1 or difference.max() > 1.5:
        raise AssertionError(f"{peer} differs by {difference.mean():.2f} dB on average")


def ours(windows: np.ndarray) -> np.ndarray:
    names = tuple(f"E{number}" for number in range(CHANNELS))
    layout = EegLayout(rate=RATE, band=BAND, channels=names, system="numbered")
    source = Source(Path(), layout, upstream=Product(windows))
    return np.asarray(scalogram.compute(source, SETTINGS).values)


def finished(transform: Transform, windows: np.ndarray) -> np.ndarray:
    shape = (CHANNELS, SETTINGS.rows, SETTINGS.columns)
    images = np.empty((len(windows), *shape), np.float16)
    for image, window in zip(images, normalise(windows, "zscore"), strict=True):
        coefficients = np.ascontiguousarray(transform(window))
        parts = coefficients.view(coefficients.real.dtype).reshape(*shape, -1)
        image[:] = 10 * np.log10(np.vecdot(parts, parts)[:, ::-1] / SAMPLES**2)
    return images


def with_fcwt() -> Transform:
    spec = find_spec("fcwt")
    if spec and spec.origin and sys.platform == "linux":
        # It ships FFTW under file names that its own extension does not look for.
        for library in ("libfftw3fl.so", "libfftw3f_ompl.so"):
            ctypes.CDLL(str(Path(spec.origin).with_name(library)), ctypes.RTLD_GLOBAL)
    import fcwt

    wavelet = fcwt.Morlet(ENVELOPE)
    scales = fcwt.Scales(wavelet, fcwt.FCWT_LOGSCALES, RATE, *BAND, SETTINGS.rows)
    engine = fcwt.FCWT(wavelet, THREADS, False, False)
    output = np.zeros((CHANNELS, SETTINGS.rows, SAMPLES), np.complex64)

    def transform(window: np.ndarray) -> np.ndarray:
        for trace, coefficients in zip(window, output, strict=True):
            engine.cwt(trace, scales, coefficients)
        return output

    transform.wavelet = wavelet  # the engine holds a bare pointer to it
    return transform


def with_ssqueezepy() -> Transform:
    os.environ["SSQ_PARALLEL"] = str(int(THREADS > 1))
    import ssqueezepy

    wavelet = ssqueezepy.Wavelet(("morlet", {"mu": SETTINGS.cycles, "dtype": "float32"}))
    scales = (ENVELOPE * RATE / HERTZ[::-1]).astype(np.float32)
    return lambda window: ssqueezepy.cwt(window, wavelet, scales, padtype=None)[0]


def with_mne() -> Transform:
    from mne.time_frequency import morlet, tfr

    wavelets = [
        w[max(0, len(w) // 2 - 255) :][:511] for w in morlet(RATE, HERTZ[::-1], SETTINGS.cycles)
    ]
    return lambda window: tfr.cwt(window, wavelets)


def with_pywavelets() -> Transform:
    import pywt

    wavelet = pywt.ContinuousWavelet(f"cmor{2 * ENVELOPE**2:.6f}-1.0")
    scales = RATE / HERTZ[::-1]
    return lambda window: pywt.cwt(window, scales, wavelet, method="fft", precision=16)[0].swapaxes(
        0, 1
    )
