"""Invented MRI tables: network connectivity (FNC) and grey-matter loadings (SBM)."""

from pathlib import Path

import numpy as np
import pandas as pd

TIME_POINTS = 120
PLANTED_MAPS = 3
MAP_SHIFT = 0.7
"""How far patients' planted loadings lie from controls', in SDs, at effect 1."""
COUPLING = 0.17
"""How much of one network's signal a planted partner gains in patients, at effect 1."""


def write(
    folder: Path,
    people: pd.DataFrame,
    effect: float,
    rng: np.random.Generator,
    *,
    nodes: int = 12,
    maps: int = 16,
) -> None:
    """Write fnc.csv, the upper triangle by rows, and sbm.csv, for `people` with `id`, `label`, `age`.

    Patients differ in the first three loadings, and in the links of nodes 1 with 2 and 3 with 4.
    """
    signal = effect * people["label"].to_numpy(float)
    age = (people["age"].to_numpy(float) - 35) / 12
    loadings = rng.normal(size=(len(people), maps))
    loadings[:, :PLANTED_MAPS] -= MAP_SHIFT * signal[:, None]
    loadings[:, -1] -= 0.5 * np.nan_to_num(age)
    systems = np.arange(nodes) * 3 // nodes
    triangles = np.array([_connectivity(systems, strength, rng) for strength in signal])
    folder.mkdir(parents=True, exist_ok=True)
    ids = pd.Index(people["id"], name="participant_id")
    for name, prefix, values in (("fnc", "FNC", triangles), ("sbm", "SBM_map", loadings)):
        columns = [f"{prefix}{number + 1}" for number in range(values.shape[1])]
        table = pd.DataFrame(values, ids, columns)
        table.to_csv(folder / f"{name}.csv", float_format="%.4f", lineterminator="\n")


def _connectivity(systems: np.ndarray, strength: float, rng: np.random.Generator) -> np.ndarray:
    """Correlations of time courses. Networks of one system share most of their signal."""
    shared = rng.normal(size=(systems.max() + 1, TIME_POINTS))
    own = rng.normal(size=(len(systems), TIME_POINTS))
    courses = own + rng.uniform(1.4, 1.8) * shared[systems]
    courses[[1, 3]] += COUPLING * strength * own[[0, 2]]
    return np.corrcoef(courses)[np.triu_indices(len(systems), 1)]
