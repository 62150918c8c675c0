"""Whether a new person's inputs are unlike those that a model was trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from szfuse.features.registry import MODALITIES
from szfuse.inputs.samples import Samples

# A value is far when it lies beyond the training range by this many SDs.
MARGIN = 3
FAR_SHARE = 0.02
RECORDING_PROPERTIES = ("level_db", "bandwidth_hz", "above_band_db")


def describe_training(samples: Samples, inputs: Sequence[str]) -> dict[str, Any]:
    """For each input, its columns, and the range in which each numeric one is familiar."""
    described = {}
    for name in inputs:
        values = _values(samples, name)
        numbers = values.select_dtypes("number").dropna(axis=1, how="all")
        margin = MARGIN * numbers.std(ddof=0) + 0.01 * numbers.abs().max()
        low, high = numbers.min() - margin, numbers.max() + margin
        described[name] = {
            "columns": list(values.columns),
            "familiar": {column: [low[column], high[column]] for column in numbers},
        }
    return described


def unlike_training(samples: Samples, training: dict[str, Any]) -> list[str]:
    """For each sample, the inputs that are unfamiliar with an example, or empty text."""
    flags: list[list[str]] = [[] for _ in range(len(samples))]
    for name, described in training.items():
        familiar = pd.DataFrame(described["familiar"], index=["low", "high"], dtype=float)
        values = _values(samples, name).reindex(columns=familiar.columns)
        numbers = values.apply(pd.to_numeric, errors="coerce").to_numpy(float)
        far = (numbers < familiar.loc["low"].to_numpy()) | (
            numbers > familiar.loc["high"].to_numpy()
        )
        for row in np.flatnonzero(far.sum(axis=1) > FAR_SHARE * familiar.shape[1]):
            flags[row].append(f"{name} ({familiar.columns[far[row]][0]})")
    return ["; ".join(flag) for flag in flags]


def _values(samples: Samples, name: str) -> pd.DataFrame:
    if name not in MODALITIES:
        return samples.table(name)
    properties = [notes["properties"] for notes in samples.notes(MODALITIES[name].first_step)]
    table = pd.DataFrame(properties, columns=RECORDING_PROPERTIES, dtype=float)
    return table.groupby(samples.recordings(name)["sample"]).mean().reindex(range(len(samples)))
