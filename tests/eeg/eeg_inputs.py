"""Invented EEG, files that hold it as recorders write them, and the first step in one call."""

import numpy as np
from scipy import signal

from szfuse.config.eeg import Eeg
from szfuse.features.eeg import windows
from szfuse.features.step import Source
from szfuse.inputs.eeg.channels import place
from szfuse.inputs.eeg.header import read_header
from szfuse.inputs.eeg.layout import settle

CLINICAL = ["Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz"]
CLINICAL += ["C4", "T8", "P7", "P3", "Pz", "P4", "P8", "O1", "O2"]
MSU = ["F7", "F3", "F4", "F8", "T7", "C3", "Cz", "C4", "T8", "P7", "P3", "Pz", "P4", "P8"]
MSU += ["O1", "O2"]


def brain(seconds=20, rate=128, names=CLINICAL, seed=0):
    """Smooth over the scalp, falling with frequency and ending at 48 Hz: the same at any rate."""
    rng = np.random.default_rng(seed)
    hertz = np.arange(1, 48 * seconds) / seconds
    shape = 1 / np.sqrt(1 + hertz) + np.exp(-((hertz - 10) ** 2))
    spectrum = np.zeros((len(names), round(seconds * rate) // 2 + 1), complex)
    spectrum[:, 1 : len(hertz) + 1] = shape * np.exp(
        2j * np.pi * rng.random((len(names), len(hertz)))
    )
    sources = np.fft.irfft(spectrum, round(seconds * rate))
    at = np.array([place(name) for name in names]) * [0.5, 1]
    mixed = np.exp(-np.sum((at[:, None] - at) ** 2, axis=2) / 8) @ sources
    return 20 * mixed / mixed.std(1, keepdims=True)


def blinks(names, samples, rate, height, every=4.0, seed=0):
    """Half-second humps that fade from the forehead backwards."""
    rng = np.random.default_rng(seed)
    train = np.zeros(samples)
    at = np.arange(1.5, samples / rate - 1.5, every)
    at += rng.uniform(-0.2, 0.2, len(at)) * every
    train[(at * rate).astype(int)] = height * rng.uniform(0.7, 1.3, len(at))
    levels = np.array([place(name)[0] for name in names])
    shape = np.hanning(round(0.4 * rate))
    return np.outer(np.exp(-(levels - levels.min()) / 3.5), np.convolve(train, shape, "same"))


def msu(real_data, group="norm", number=0):
    file = sorted((real_data / "msu" / group).iterdir())[number]
    return np.array(file.read_text().split(), dtype=float).reshape(16, -1)


def write_edf(
    path,
    data,
    labels=CLINICAL,
    rate=128,
    *,
    unit=b"uV",
    limit=3200,
    filters="",
    bdf=False,
    patient="X X X X",
    date="01.02.24",
    onsets=None,
    annotation=b"",
    placeholders=(),
):
    """One-second records, byte by byte, since careful writers refuse to make these faults.

    `data` is a list of traces; those of another length than `rate` implies get their own rate.
    """
    records, top = len(data[0]) // rate, 2 ** (23 if bdf else 15) - 1
    labels = list(labels)
    digital = [
        np.round(np.asarray(t) / limit * top).astype("<i4").reshape(records, -1) for t in data
    ]
    assert max(np.abs(trace).max() for trace in digital) <= top
    width = 3 if bdf else 2
    body = [t[..., None].view(np.uint8)[..., :width].reshape(records, -1) for t in digital]
    kind = ""
    if onsets is not None or annotation:
        kind = "EDF+C" if onsets is None else "EDF+D"
        stamps = [
            (b"+%g\x14\x14\0" % onset + (annotation and b"+%g\x14%s\x14\0" % (onset, annotation)))
            for onset in (range(records) if onsets is None else onsets)
        ]
        padded = b"".join(stamp.ljust(60, b"\0") for stamp in stamps)
        body.append(np.frombuffer(padded, np.uint8).reshape(records, -1))
        labels.append("EDF Annotations")

    def text(value, size):
        return (value if isinstance(value, bytes) else str(value).encode("latin-1")).ljust(size)

    count = len(labels)
    head = [(b"\xffBIOSEMI" if bdf else 0, 8), (patient, 80), ("Startdate X X X X", 80), (date, 8)]
    head += [("10.00.00", 8), (256 * (count + 1), 8), (kind, 44), (records, 8), (1, 8), (count, 4)]
    head += [(label, 16) for label in labels] + [("", 80)] * count + [(unit, 8)] * count
    for value in (-limit, limit, -top, top):
        head += [(0 if label in placeholders else value, 8) for label in labels]
    head += [(filters, 80)] * count + [(b.shape[1] // width, 8) for b in body] + [("", 32)] * count
    path.write_bytes(b"".join(text(*field) for field in head) + np.hstack(body).tobytes())
    return path


def layout_of(*paths, **settings):
    eeg = Eeg(files="{id}.edf", **settings)
    return settle([read_header(path, eeg.reading_options(None, {})) for path in paths], eeg)


def clean(path, layout=None, **settings):
    eeg = Eeg(files="{id}.edf", **settings)
    source = Source(path, layout or layout_of(path, **settings), eeg.reading_options(None, {}))
    return windows.compute(source, eeg.cleaning)


def said(product):
    return " ".join(product.notes["actions"])


def band_power(values, low, high, rate=128):
    """Of each channel, by SciPy."""
    hertz, density = signal.periodogram(values, rate, "hann")
    return density[..., (hertz >= low) & (hertz <= high)].sum(-1).mean(0)


def error(found, expected):
    """The RMS difference, as a share of the RMS."""
    return np.sqrt(np.mean((found - expected) ** 2) / np.mean(expected**2))
