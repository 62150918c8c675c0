"""Resting EEG of 84 adolescents, from Moscow State University (doi:10.1007/s10747-005-0042-z)."""

import hashlib
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from szfuse.datasets.copies import unpack
from szfuse.datasets.edf import write_edf
from szfuse.errors import UserError

ADDRESS = "http://brain.bio.msu.ru/eeg_data/schizophrenia"
MANIFEST = Path(__file__).with_name("manifests") / "msu.csv"
CHANNELS = ("F7", "F3", "F4", "F8", "T3", "C3", "Cz", "C4", "T4", "T5", "P3", "Pz", "P4", "T6", "O1", "O2")  # fmt: skip
RATE = 128


def downloads() -> dict[str, str]:
    """Each file's name, and its place under the address."""
    return {name: name for name in ("norm.zip", "sch.zip")}


def hash_values(values: np.ndarray) -> str:
    """Copies differ in their line ends, so the values are hashed, not the bytes."""
    return hashlib.sha256(np.round(values * 100).astype("<i8").tobytes()).hexdigest()[:16]


def convert(source: Path, target: Path) -> None:
    """Each text file, one value a line and channel after channel, becomes an EDF file.

    Names mislead, so labels come from the manifest. Two patients' files may be of one person,
    and share a family.
    """
    people = pd.read_csv(MANIFEST, dtype=str)
    with TemporaryDirectory() as scratch:
        unpack(source, people["participant_id"] + ".eea", Path(scratch))
        for id, expected in zip(people["participant_id"], people.pop("values_sha256"), strict=True):
            try:
                values = np.array(Path(scratch, f"{id}.eea").read_bytes().split(), dtype=float)
            except FileNotFoundError:
                raise UserError(
                    f"{source} lacks {id}.eea. It needs both norm.zip and sch.zip."
                ) from None
            except ValueError:
                values = np.zeros(0)
            if hash_values(values) != expected:
                raise UserError(
                    f"{id}.eea in {source} is not the published recording. Download it again."
                )
            write_edf(
                target / "eeg" / f"{id}.edf", values.reshape(len(CHANNELS), -1), CHANNELS, RATE
            )
    people.to_csv(target / "participants.tsv", sep="\t", index=False, lineterminator="\n")
