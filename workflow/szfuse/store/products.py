"""What a step made of one recording: an `.npy` array or parquet features, and notes in the seal."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from szfuse.store.atomic import atomic
from szfuse.store.seals import write_seal
from szfuse.store.text import read_json


def write_product(
    seal: Path, values: np.ndarray | dict[str, float] | None, notes: dict[str, Any]
) -> None:
    """An unusable recording has no values, and its notes hold the `reason`."""
    if values is None:
        write_seal(seal, [], notes=notes)
        return
    path = seal.with_suffix(".parquet" if isinstance(values, dict) else ".npy")
    with atomic(path) as draft:
        if isinstance(values, dict):
            columns = {"feature": list(values), "value": np.fromiter(values.values(), float)}
            pq.write_table(pa.table(columns), draft)
        else:
            np.save(draft, np.ascontiguousarray(values), allow_pickle=False)
    write_seal(seal, [path], notes=notes)


def read_notes(seal: Path) -> dict[str, Any]:
    return read_json(seal)["notes"]


def read_array(seal: Path) -> np.ndarray:
    return np.load(seal.with_suffix(".npy"), mmap_mode="r", allow_pickle=False)


def read_features(seal: Path) -> tuple[list[str], np.ndarray]:
    """The names and the values."""
    with pq.ParquetFile(seal.with_suffix(".parquet")) as file:
        table = file.read(use_threads=False)
    return table["feature"].to_pylist(), table["value"].to_numpy()
