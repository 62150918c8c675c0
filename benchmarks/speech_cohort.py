"""Simulated cohorts of long or many recordings, for timing speech features."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

from szfuse.datasets.simulate import invent_people, write_participants
from szfuse.datasets.simulated_voices import RATE, TASKS, Speaker, speak

SAVED_RATE = 44100


def write(raw: Path, people: int, seconds: float, tasks: list[str] | None) -> None:
    """Every recording is one voice, rotated in time: quick to write, and as costly to describe."""
    (raw / "speech").mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    voice = soxr.resample(speak(Speaker.draw(True, rng), 0, seconds, rng), RATE, SAVED_RATE)
    voice = (2**15 * (voice + rng.normal(0, 1e-3, len(voice)))).astype(np.int16)
    table = invent_people(people, rng)
    write_participants(raw, table)
    names = [f"{person}_{task}.wav" for person in table["id"] for task in tasks or TASKS]
    for number, name in enumerate(names):
        soundfile.write(raw / "speech" / name, np.roll(voice, 101 * number), SAVED_RATE)
