"""The cohort: who is in the study, with which inputs and labels, and who was lost."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from szfuse.config.jobs import Shelf
from szfuse.inputs.samples import Inputs, Samples
from szfuse.store.text import read_json, write_json


@dataclass
class Cohort:
    samples: Samples
    outcomes: pd.DataFrame
    """Row for row with the samples: `label`, and `days_to_relapse` for visits. Empty of columns when scoring."""
    described: pd.DataFrame
    """Row for row with the samples: the study's `describe` columns."""
    losses: pd.DataFrame
    """`id`, `date`, `unit` (person, visit, recording or row), `reason`, `detail`.

    A reason is a fixed phrase that may be counted in public. The rest is private.
    """
    recordings: pd.DataFrame
    """Every recording found, private: `id`, `modality`, `task`, `date`, `file`, `reason` (null if
    usable) and `notes`, the JSON of its first step's notes."""
    facts: dict[str, Any]
    """`people_listed`, the `classes` (negative, positive) by name, `folds`, `seed`, the `raw_key`
    that hashes all raw inputs, and the `study` as far as it describes its inputs."""
    folder: Path = Path()

    @property
    def labels(self) -> np.ndarray:
        return self.outcomes["label"].to_numpy(dtype=int)


class _StoredTables(Mapping[str, pd.DataFrame]):
    """Tables that are read when first used."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self._names = names
        self._read = cache(lambda name: pd.read_parquet(folder / f"table-{name}.parquet"))

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._names:
            raise KeyError(name)
        return self._read(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


PARTS = ("outcomes", "described", "losses", "recordings")


def save_cohort(cohort: Cohort, folder: Path) -> None:
    inputs = cohort.samples.inputs
    frames = {part: getattr(cohort, part) for part in PARTS} | {"samples": inputs.frame}
    frames |= {f"table-{name}": table for name, table in inputs.tables.items()}
    frames |= {f"links-{modality}": links for modality, links in inputs.recordings.items()}
    for name, frame in frames.items():
        # A frame without columns keeps its length only through a stored index.
        frame.to_parquet(folder / f"{name}.parquet", index=frame.columns.empty)
    index = {"tables": list(inputs.tables), "notes": inputs.table_notes, "layouts": inputs.layouts}
    write_json(folder / "cohort.json", {**index, "facts": cohort.facts})


def load_cohort(folder: Path, shelves: dict[str, Shelf]) -> Cohort:
    index = read_json(folder / "cohort.json")

    def read(name: str) -> pd.DataFrame:
        return pd.read_parquet(folder / f"{name}.parquet")

    links = {modality: read(f"links-{modality}") for modality in index["layouts"]}
    tables = _StoredTables(folder, index["tables"])
    inputs = Inputs(read("samples"), tables, index["notes"], links, index["layouts"], shelves)
    parts = {part: read(part) for part in PARTS}
    return Cohort(inputs.samples, **parts, facts=index["facts"], folder=folder)
