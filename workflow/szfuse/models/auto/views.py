"""Views: the ways in which `auto` turns one input into a matrix. None of them sees a label."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file

from szfuse.errors import UserError
from szfuse.inputs.samples import Samples
from szfuse.inputs.tables.connectivity import as_matrices
from szfuse.models.table_features import TableFeatures
lazy from szfuse.models.riemann import tangent_vectors, training_means

MAX_TASKS = 6
# Correlation matrices are often near singular, so they move this far towards the identity.
SHRINKAGE = 0.01


class Angle(NamedTuple):
    """Which view: `columns`, `tangent` or `logarithm`, of an input, or of one task's recordings."""

    input: str
    kind: str
    task: str | None = None
    columns: tuple[str, ...] | None = None
    pairs: tuple[tuple[int, int], ...] | None = None
    """For a connectivity table, each column's place in the matrix."""


def angles_of(name: str, samples: Samples) -> list[Angle]:
    if places := samples.table_notes(name).get("pairs"):
        headings = tuple(sorted(places))
        return [Angle(name, "logarithm", None, headings, tuple(places[h] for h in headings))]
    if name not in samples.inputs.recordings:
        return [Angle(name, "columns")]
    columns = list(samples.take([0]).features(f"{name}_features"))
    if name == "eeg":
        spectrum = ("*_spectrum_*",) if any("_spectrum_" in c for c in columns) else None
        kinds = [("columns", spectrum), ("tangent", None)]
    else:
        kinds = [
            ("columns", ("mfcc*",)),
            ("columns", tuple(c for c in columns if not c.startswith("mfcc"))),
        ]
    common = Counter(samples.recordings(name)["task"].dropna()).most_common(MAX_TASKS)
    # The view of all recordings together also serves people who did none of the common tasks.
    tasks = [None, *sorted(task for task, _ in common if len(common) > 1)]
    return [Angle(name, kind, task, chosen) for task in tasks for kind, chosen in kinds]


class View:
    """Gives centred columns, for samples that have its input."""

    def __init__(self, angle: Angle, remove_covariates: bool) -> None:
        self.angle = angle
        self.tables = {"covariates": TableFeatures(["covariates"])} if remove_covariates else {}
        if angle.kind == "columns":
            self.tables["columns"] = TableFeatures([angle.input], columns=angle.columns)
        self.state: dict[str, np.ndarray] = {}

    def has(self, samples: Samples) -> np.ndarray:
        return samples.only_task(self.angle.task).has(self.angle.input)

    def fit(self, samples: Samples) -> np.ndarray:
        samples = samples.only_task(self.angle.task)
        for table in self.tables.values():
            table.fit(samples)
        if self.angle.kind == "tangent":
            self.state["means"] = training_means(samples)
        x = self._raw(samples)
        self.state["centre"] = x.mean(axis=0)
        spread = x.std(axis=0) if self.angle.kind == "logarithm" else np.ones(x.shape[1])
        self.state["gain"] = 1 / np.where(spread > 1e-9, spread, np.inf)
        if "covariates" in self.tables:
            nuisance = self.tables["covariates"].transform(samples)
            self.state["slopes"] = np.linalg.lstsq(nuisance, x - self.state["centre"], rcond=1e-8)[
                0
            ]
        x = self._adjusted(x, samples)
        return x - x.mean(axis=0)

    def transform(self, samples: Samples) -> np.ndarray:
        samples = samples.only_task(self.angle.task)
        return self._adjusted(self._raw(samples), samples)

    def save(self, folder: Path) -> None:
        save_file(
            {k: np.ascontiguousarray(v) for k, v in self.state.items()}, folder / "view.safetensors"
        )
        for name, table in self.tables.items():
            table.save(folder / f"{name}.json")

    def load(self, folder: Path) -> None:
        self.state = load_file(folder / "view.safetensors")
        for name, table in self.tables.items():
            table.load(folder / f"{name}.json")

    def _adjusted(self, x: np.ndarray, samples: Samples) -> np.ndarray:
        x = x - self.state["centre"]
        if "covariates" in self.tables and self.angle.input != "covariates":
            x -= self.tables["covariates"].transform(samples) @ self.state["slopes"]
        return x * self.state["gain"]

    def _raw(self, samples: Samples) -> np.ndarray:
        name = self.angle.input
        if self.angle.kind == "columns":
            return self.tables["columns"].transform(samples)
        if self.angle.kind == "logarithm":
            return samples.cached(("logarithm", name), lambda all_: _logarithms(all_, self.angle))
        recordings = samples.windows("covariances")
        return recordings.mean_by_sample(tangent_vectors(recordings[:], self.state["means"]))


def _logarithms(samples: Samples, angle: Angle) -> np.ndarray:
    """The matrix logarithm of each person's connectivity, by pair. A missing correlation is 0."""
    table, pairs, columns = samples.table(angle.input), np.array(angle.pairs), angle.columns or ()
    if lacking := [column for column in columns if column not in table]:
        raise UserError(
            f"'{angle.input}' lacks the column '{lacking[0]}', which the model reads. Add it."
        )
    values = np.nan_to_num(table[list(columns)].to_numpy(float), copy=True)
    for row in values:
        power, vectors = np.linalg.eigh(as_matrices(row[None], pairs)[0])
        logarithm = vectors * np.log((1 - SHRINKAGE) * power.clip(0) + SHRINKAGE) @ vectors.T
        row[:] = logarithm[pairs[:, 0], pairs[:, 1]]
    return values
