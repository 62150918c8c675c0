"""Simulated resting EEG: 1/f noise, posterior alpha and frontal theta, with a strong fingerprint.

Patients' EEG is slower. People also differ in slowing by chance, so no model can be perfect.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from szfuse.datasets.edf import write_edf

CHANNELS = ("F3", "F4", "C3", "C4", "P3", "P4", "O1", "O2")
BACK = np.repeat(np.linspace(0, 1, 4), 2)
RATE = 128
# With an effect of 1, the true slowing separates the classes with an AUC of 0.86.
SEPARATION = 1.5


def write(
    folder: Path,
    people: pd.DataFrame,
    effect: float,
    rng: np.random.Generator,
    *,
    seconds: float = 20,
) -> None:
    for id, label in zip(people["id"], people["label"], strict=True):
        slowing = SEPARATION * effect * (label - 0.5) + rng.normal()
        seed = int(rng.integers(2**31))
        write_recording(
            folder / "eeg" / f"{id}.edf", rng, person_seed=seed, slowing=slowing, seconds=seconds
        )


def write_recording(
    path: Path, rng: np.random.Generator, *, person_seed: int, slowing: float, seconds: float
) -> None:
    """`slowing` is in SDs between people. `person_seed` fixes all else that marks the person."""
    person = np.random.default_rng(person_seed)
    length = int(np.ceil(seconds)) * RATE
    hertz = np.fft.rfftfreq(length, 1 / RATE)

    def sources(amplitude: np.ndarray, count: int) -> np.ndarray:
        noise = np.fft.irfft(np.fft.rfft(rng.normal(size=(count, length))) * amplitude, length)
        return noise / noise.std(axis=1, keepdims=True)

    def rhythm(centre: float, weights: np.ndarray) -> np.ndarray:
        pattern = weights * person.lognormal(0, 0.15, len(CHANNELS))
        return pattern[:, None] * sources(np.exp(-0.5 * ((hertz - centre) / 0.9) ** 2), 1)

    mixing = np.eye(len(CHANNELS)) + person.normal(0, 0.15, (len(CHANNELS), len(CHANNELS)))
    signal = 8 * mixing @ sources(np.maximum(hertz, 1) ** -person.uniform(0.5, 0.7), len(CHANNELS))
    signal += rhythm(person.normal(10, 0.4), 20 * np.exp(-0.25 * slowing) * BACK)
    signal += rhythm(person.normal(6, 0.3), 12 * np.exp(0.4 * slowing) * (1 - BACK))
    signal += rhythm(person.uniform(15, 30), person.uniform(0, 6, len(CHANNELS)))
    write_edf(path, signal, CHANNELS, RATE)
