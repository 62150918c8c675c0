"""The one table of predictions."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from szfuse.config.jobs import Fit
from szfuse.inputs.samples import Samples


class Scored(NamedTuple):
    """One fit's probabilities for some samples: the model's own, or one of its parts'."""

    fit: Fit
    part: str | None
    samples: np.ndarray
    labels: np.ndarray
    probabilities: np.ndarray
    threshold: float


def prediction_table(model: str, samples: Samples, scored: list[Scored]) -> pd.DataFrame:
    """The published columns, and `sample`: each row's position in the cohort."""
    sizes = [len(item.samples) for item in scored]

    def each(values: list[object], kind: str) -> pd.Series:
        return pd.Series(values, dtype=kind).repeat(sizes).reset_index(drop=True)

    def joined(arrays: list[np.ndarray], kind: type) -> np.ndarray:
        return np.concatenate([np.empty(0, kind), *arrays]).astype(kind)

    rows = joined([item.samples for item in scored], int)
    table = samples.frame.loc[rows, ["id", "date"] if samples.dated else ["id"]].reset_index(
        drop=True
    )
    table = table.assign(
        model=model,
        scheme=each([item.fit.scheme for item in scored], "str"),
        task=each([item.part for item in scored], "str"),
        repeat=each([item.fit.repeat for item in scored], "int64"),
        fold=each([item.fit.fold for item in scored], "int64"),
        label=joined([item.labels for item in scored], int),
        probability=joined([item.probabilities for item in scored], float),
        threshold=each([item.threshold for item in scored], "float64"),
        sample=rows,
    )
    return table.dropna(subset="probability").reset_index(drop=True)
