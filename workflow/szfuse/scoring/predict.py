"""Scores for new people, or the reason why there is none."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from szfuse.evaluation.cohort import Cohort
from szfuse.models.novelty import unlike_training
from szfuse.scoring.saved import SavedModel
from szfuse.stats.curves import entropy

COLUMNS = [
    "id",
    "date",
    "probability",
    "decision",
    "uncertainty",
    "unlike_training",
    "absent_inputs",
    "reason",
]


def predict(model_folder: str | Path, data_folder: str | Path) -> pd.DataFrame:
    """A row for each person or visit in a folder that is laid out as the study's raw folder was."""
    saved = SavedModel(Path(model_folder))
    with TemporaryDirectory(prefix="szfuse-") as work:
        cohort = saved.cohort(Path(data_folder), Path(work))
        table = cohort.samples.frame.copy()
        if len(table):
            table = table.join(_scores(saved, cohort))
    table = pd.concat([table, _unscored(cohort)], ignore_index=True)
    table = table.reindex(columns=[c for c in COLUMNS if c != "date" or cohort.samples.dated])
    unusable = cohort.losses[cohort.losses["reason"].str.startswith("unusable")]
    details = unusable.groupby("id")["detail"].agg("; ".join)
    unscored = table["probability"].isna()
    reasons = (
        table["id"]
        .map(details)
        .astype("str")
        .fillna(table["reason"].astype("str"))
        .fillna("no usable input")
    )
    table["reason"] = reasons.where(unscored, "")
    return table.sort_values(list(table.columns[: 1 + cohort.samples.dated]), ignore_index=True)


def _scores(saved: SavedModel, cohort: Cohort) -> pd.DataFrame:
    usable = np.flatnonzero(cohort.samples.has(*saved.model.inputs))
    if not len(usable):
        return pd.DataFrame()
    samples = cohort.samples.take(usable)
    probability = saved.model.predict(samples)
    negative, positive = saved.card["classes"]
    inputs = np.array(saved.model.inputs)
    present = np.column_stack([samples.has(name) for name in saved.model.inputs])
    columns = {
        "probability": probability,
        "decision": np.where(probability >= saved.model.threshold, positive, negative),
        "uncertainty": entropy(probability) / np.log(2),
        "unlike_training": unlike_training(samples, saved.card["training"]),
        "absent_inputs": ["; ".join(inputs[~row]) for row in present],
    }
    return pd.DataFrame(columns, index=usable)


def _unscored(cohort: Cohort) -> pd.DataFrame:
    """The lost people and visits, and the owners of files whom the participants table lacks."""
    losses = cohort.losses
    lost = losses[losses["unit"].isin(["person", "visit"])]
    listed = losses["id"].isin(lost["id"]) | losses["id"].isin(cohort.samples.frame["id"])
    strays = losses[~listed].drop_duplicates("id").assign(reason="not in the participants table")
    return pd.concat([lost, strays])[["id", "date", "reason"]]
