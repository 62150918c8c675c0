"""Simulated readings: a buzzing source shaped by formants, syllable by syllable.

Each person has a voice of their own. One hidden trait, higher in the positive class, makes speech
slower, flatter and duller, with longer pauses. Age leaves no trace in the voice.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile

RATE = 16000
TASKS = ("positive", "neutral", "negative")
VOWELS_HZ = np.array([[730, 1090, 2440], [530, 1840, 2480], [300, 2200, 3000], [450, 850, 2400]])
# The classes' traits lie this many SDs apart at an effect of 1: an AUC of 0.86 if read perfectly.
SEPARATION = 1.5


@dataclass(frozen=True)
class Speaker:
    pitch_hz: float
    tract: float
    """A factor on every formant."""
    resonances_hz: np.ndarray
    breath: float

    @classmethod
    def draw(cls, female: bool, rng: np.random.Generator) -> Speaker:
        return cls(
            pitch_hz=(205 if female else 115) * rng.lognormal(0, 0.12),
            tract=(1.1 if female else 0.95) * rng.lognormal(0, 0.05),
            resonances_hz=rng.uniform([3200, 4500], [4500, 6500]),
            breath=rng.uniform(0.02, 0.12),
        )


def write(
    folder: Path,
    people: pd.DataFrame,
    effect: float,
    rng: np.random.Generator,
    *,
    seconds: float = 4.0,
    tasks: Sequence[str] = TASKS,
    signal_tasks: Collection[str] | None = None,
) -> None:
    """Write `folder/speech/{id}_{task}.wav` for each row of `people` (id, label, sex).

    Only `signal_tasks`, by default all, depend on the label.
    """
    (folder / "speech").mkdir(parents=True, exist_ok=True)
    for name, label, sex in zip(people["id"], people["label"], people["sex"], strict=True):
        speaker = Speaker.draw(sex == "F", rng)
        telling = rng.normal() + SEPARATION * effect * (label - 0.5)
        for task in tasks:
            trait = telling if signal_tasks is None or task in signal_tasks else rng.normal()
            samples = speak(speaker, trait + rng.normal(0, 0.3), seconds, rng)
            soundfile.write(folder / "speech" / f"{name}_{task}.wav", samples, RATE, "PCM_16")


def speak(speaker: Speaker, trait: float, seconds: float, rng: np.random.Generator) -> np.ndarray:
    """One recording at `RATE`."""
    trait = float(np.clip(trait, -4, 4))
    samples = np.zeros(round(seconds * RATE))
    position = round(rng.uniform(0.05, 0.15) * RATE)
    while position < len(samples):
        for _ in range(rng.integers(3, 7)):
            room = samples[position:]
            syllable = _syllable(speaker, trait, rng)
            room[: len(syllable)] = syllable[: len(room)]
            position += len(syllable)
        position += round(0.3 * rng.lognormal(0.2 * trait, 0.15) * RATE)
    samples += rng.normal(0, 0.002, len(samples))
    return samples * rng.uniform(0.2, 0.7) / abs(samples).max()


def _syllable(speaker: Speaker, trait: float, rng: np.random.Generator) -> np.ndarray:
    length = 256 * round(0.2 * rng.lognormal(0.12 * trait, 0.12) * RATE / 256)
    first, last = rng.normal(0, 2 * np.exp(-0.35 * trait), 2)
    semitones = np.linspace(first, last, length)
    cycles = np.cumsum(speaker.pitch_hz * 2 ** (semitones / 12)) / RATE
    source = np.exp(-12 * (1 - np.cos(2 * np.pi * cycles))) + speaker.breath * rng.normal(
        size=length
    )
    hertz = np.fft.rfftfreq(length, 1 / RATE)
    formants = [*speaker.tract * rng.choice(VOWELS_HZ), *speaker.resonances_hz]
    response = sum(1 / (1 + ((hertz - centre) / (60 + centre / 20)) ** 2) for centre in formants)
    tilt = (1 + hertz / 500) ** (-0.6 - 0.25 * trait)
    wave = np.fft.irfft(np.fft.rfft(source) * (response + 0.1) * tilt * (hertz > 50), length)
    return np.asarray(wave / wave.std() * np.hanning(length) ** 0.7 * rng.uniform(0.6, 1))
