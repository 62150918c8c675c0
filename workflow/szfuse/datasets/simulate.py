"""Whole simulated studies."""

from pathlib import Path

import numpy as np
import pandas as pd

from szfuse.config.study import Simulation
from szfuse.datasets import simulated_eeg, simulated_relapse, simulated_tables, simulated_voices

CLASSES = np.array(["control", "schizophrenia"])


def invent_people(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Half are patients. Age, sex, education and site are unrelated to the label."""
    number = np.arange(count)
    return pd.DataFrame(
        {
            "id": [f"sim{n + 1:04d}" for n in number],
            "label": number % 2,
            "age": rng.integers(18, 61, count),
            "sex": np.array(["F", "M"])[number // 2 % 2],
            "education": rng.integers(9, 19, count),
            "site": np.array(["north", "south"])[number // 4 % 2],
        }
    )


def write_participants(folder: Path, people: pd.DataFrame) -> None:
    table = people.rename(columns={"id": "participant_id"}).assign(group=CLASSES[people["label"]])
    table.drop(columns="label").to_csv(folder / "participants.tsv", sep="\t", index=False)


def simulate(
    folder: Path,
    settings: Simulation,
    *,
    eeg: bool = False,
    speech: bool = False,
    tables: bool = False,
    visits: bool = False,
) -> None:
    """Each input has a random stream of its own, so its signal is independent of the others'."""
    streams = np.random.default_rng(settings.seed).spawn(4)
    if visits:
        simulated_relapse.write(folder, settings.people, settings.effect, streams[0], eeg=eeg)
        return
    people = invent_people(settings.people, streams[0])
    write_participants(folder, people)
    if eeg:
        simulated_eeg.write(folder, people, settings.effect, streams[1], seconds=settings.seconds)
    if speech:
        simulated_voices.write(folder, people, settings.effect, streams[2])
    if tables:
        simulated_tables.write(folder, people, settings.effect, streams[3])
