"""Features, covariances and images against SciPy and PyWavelets."""

from pathlib import Path

import numpy as np
import pytest
import pywt
from eeg_inputs import CLINICAL, MSU, brain, clean, msu, write_edf
from PIL import Image
from scipy import signal, stats

from szfuse.config.eeg import (
    PAPER_IMAGE,
    Covariances,
    EegFeatures,
    EegLayout,
    Scalogram,
    Spectrogram,
)
from szfuse.features.eeg import covariances, scalogram, spectrogram, summary
from szfuse.features.eeg.scaling import normalise
from szfuse.features.step import Product, Source

WINDOWS = np.stack(np.split(brain(), 10, axis=1)).astype(np.float32)
RAW = {"normalise": "none"}
STORED_DB = 0.05
"""Images are float16, whose steps reach 0.06 dB."""


def run(step, settings, windows=WINDOWS, rate=128, band=(0.5, 45)):
    layout = EegLayout(rate=rate, band=band, channels=CLINICAL[: windows.shape[1]])
    return step.compute(Source(Path(), layout, upstream=Product(windows)), settings)


@pytest.fixture(params=["noise", "real"])
def some(request, tmp_path):
    if request.param == "noise":
        return np.random.default_rng(0).normal(0, 10, (3, 4, 256)).astype(np.float32)
    data = msu(request.getfixturevalue("real_data"))
    return clean(write_edf(tmp_path / "a.edf", data, MSU, limit=9000)).values[:3, ::4]


def resized(images):
    planes = [Image.fromarray(image.astype(np.float32)) for image in images]
    return np.array([plane.resize((224, 224), Image.Resampling.BILINEAR) for plane in planes])


def test_features_agree_with_scipy():
    found = run(summary, EegFeatures()).values
    trace = WINDOWS[:, CLINICAL.index("Cz")].astype(float)
    hertz, density = signal.welch(trace.ravel(), 128, nperseg=256, noverlap=0)

    def power(low, high):
        inside = (hertz >= low) & (hertz <= high)
        return np.trapezoid(density[inside], hertz[inside])

    expected = {
        "mean": trace.mean(),
        "sd": trace.std(),
        "skewness": stats.skew(trace, None),
        "kurtosis": stats.kurtosis(trace, None),
        "power_alpha": np.log10(power(8, 13)),
        "power_gamma": np.log10(power(30, 45)),
        "relative_alpha": power(8, 13) / power(0.5, 45),
        "spectrum_10.5hz": np.log10(power(10, 11)),
    }
    assert {name: found[f"Cz_{name}"] for name in expected} == pytest.approx(expected, rel=1e-5)
    assert len(found) == 19 * (4 + 5 + 5 + 44)


def test_nothing_is_reported_outside_the_pass_band():
    names = [n[3:] for n in run(summary, EegFeatures(), band=(5, 30)).values if n.startswith("Cz_")]
    assert [n for n in names if "power" in n] == ["power_theta", "power_alpha", "power_beta"]
    assert [n for n in names if "hz" in n][::24] == ["spectrum_5.5hz", "spectrum_29.5hz"]
    bands = run(covariances, Covariances(), band=(5, 25)).notes["bands"]
    assert list(bands.values()) == [[5, 8], [8, 13], [13, 20], [20, 25]]


def test_covariances_are_scipys_cross_spectra_and_positive_definite():
    windows = WINDOWS - WINDOWS.mean(1, keepdims=True)
    found = run(covariances, Covariances(shrinkage=1e-9), windows).values
    traces = np.hstack(list(windows)).astype(float)
    hertz, cross = signal.csd(traces[:, None], traces, 128, nperseg=256, noverlap=0)
    alpha = np.trapezoid(cross.real[..., 16:27], hertz[16:27])
    assert found.shape == (1, 6, 19, 19)
    np.testing.assert_allclose(found[0, 2], alpha, atol=1e-5 * alpha.max())
    eigenvalues = np.linalg.eigvalsh(run(covariances, Covariances(), windows).values)
    assert (eigenvalues[..., 0] > 1e-4 * eigenvalues[..., -1]).all()


def test_the_spectrogram_agrees_with_scipy(some):
    found = run(spectrogram, Spectrogram(rows=45, columns=5, **RAW), some, band=(1, 45))
    hertz, seconds, power = signal.spectrogram(
        some.astype(float), 128, "hamming", 128, 96, detrend=False
    )
    np.testing.assert_allclose(found.values, 10 * np.log10(power[:, :, 1:46]), atol=STORED_DB)
    assert (found.notes["hertz"], found.notes["seconds"]) == (list(hertz[1:46]), list(seconds))


def test_the_papers_spectrogram_agrees_with_scipy(some):
    found = run(spectrogram, Spectrogram(**PAPER_IMAGE), some).values
    scaled = stats.zscore(some.astype(float), axis=(1, 2))
    power = 2 * np.abs(signal.stft(scaled, 128, "hamming", 256, 128, scaling="psd")[2]) ** 2
    assert (found.shape, found.dtype) == ((3, 1, 224, 224), np.float16)
    expected = resized(10 * np.log10(power.mean(1) + 1e-10))
    np.testing.assert_allclose(found[:, 0], expected, atol=STORED_DB)


def wavelet_power(windows, hertz):
    wavelet = f"cmor{2 * (7 / 2 / np.pi) ** 2:.6f}-1.0"
    # At precision 16, PyWavelets' own rounding is still 7% of a slow row of white noise.
    coefficients = pywt.cwt(windows.astype(float), 128 / hertz, wavelet, method="fft", precision=20)
    return np.abs(np.moveaxis(coefficients[0], 0, 2)) ** 2


def test_the_scalogram_agrees_with_pywavelets(some):
    power = wavelet_power(some, np.geomspace(1, 45, 48))
    found = run(scalogram, Scalogram(columns=256, **RAW), some)
    np.testing.assert_allclose(found.notes["hertz"], np.geomspace(1, 45, 48), atol=1e-3)
    amplitude = 10 ** (found.values.astype(float) / 20)
    assert (np.abs(amplitude - np.sqrt(power)) / np.sqrt(power.mean(3, keepdims=True))).max() < 0.01
    pooled = 10 * np.log10(power.reshape(3, 4, 48, 4, 64).mean(4))
    difference = np.abs(run(scalogram, Scalogram(**RAW), some).values - pooled)
    assert difference.mean() < 0.05
    assert difference.max() < 1.5


def test_the_papers_scalogram_agrees_with_pywavelets(some):
    found = run(scalogram, Scalogram(**PAPER_IMAGE), some)
    scaled = stats.zscore(some.astype(float), axis=(1, 2))
    power = pywt.cwt(scaled, np.arange(1, 129), "morl", method="fft", precision=16)[0] ** 2
    columns = ((np.arange(224) + 0.5) * 256 / 224).astype(int)
    expected = resized(10 * np.log10(power.mean(2)[::-1, :, columns].swapaxes(0, 1) + 1e-10))
    difference = np.abs(found.values[:, 0] - expected)
    assert difference.mean() < 0.05
    assert difference.max() < 1
    assert found.notes["hertz"][::223] == pytest.approx([0.8125, 104])


@pytest.mark.parametrize(("step", "kind"), [(spectrogram, Spectrogram), (scalogram, Scalogram)])
def test_a_burst_shows_at_its_channel_frequency_and_time(step, kind):
    time = np.arange(256) / 128
    windows = WINDOWS[:2].copy()
    windows[0, 8] += 400 * np.sin(2 * np.pi * 22 * time) * np.exp(-(((time - 1.25) / 0.1) ** 2))
    for planes, expected in (("channels", "C3"), ("regions", "left central"), ("mean", "mean")):
        found = run(step, kind(columns=16, planes=planes), windows)
        plane, row, column = np.unravel_index(found.values[0].argmax(), found.values.shape[1:])
        assert found.notes["planes"][plane] == expected
        assert found.notes["hertz"][row] == pytest.approx(22, abs=1.5)
        assert found.notes["seconds"][column] == pytest.approx(1.25, abs=0.1)
    alone = run(step, kind(), windows[1:] * 1000).values
    np.testing.assert_allclose(run(step, kind(), windows).values[1:], alone, atol=0.07)


@pytest.mark.parametrize(("step", "kind"), [(spectrogram, Spectrogram), (scalogram, Scalogram)])
def test_any_size_gives_finite_images_with_their_axes(step, kind):
    rng = np.random.default_rng(0)
    for _ in range(12):
        rate, rows, columns = rng.choice([64, 100, 250]), rng.integers(2, 9), rng.choice([1, 7, 90])
        windows = rng.normal(size=(2, 3, int(rate * rng.uniform(0.5, 3)))) * [[[0]], [[1]]]
        method = rng.choice(["zscore", "minmax", "none"])
        settings = kind(rows=rows, columns=columns, normalise=str(method))
        found = run(step, settings, windows, rate, (0.5, 0.4 * rate))
        assert found.values.shape == (2, 3, len(found.notes["hertz"]), len(found.notes["seconds"]))
        assert found.values.shape[2:] == (rows, columns)
        assert np.isfinite(found.values).all()


def test_each_window_is_scaled_by_itself_with_one_scale_for_its_channels():
    np.testing.assert_allclose(
        normalise(WINDOWS, "zscore"), stats.zscore(WINDOWS, (1, 2)), atol=1e-5
    )
    unit = normalise(WINDOWS, "minmax")
    assert (unit.min((1, 2)) == 0).all() and (unit.max((1, 2)) == 1).all()
