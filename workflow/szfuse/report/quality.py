"""`quality.html`: every recording and every exclusion. It names people, so it stays private."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit
from szfuse.report.render import render
from szfuse.report.sketches import sketches

UNUSUAL = 5
"""Robust SDs from the median, at which a recording's property is pointed out."""


def write_quality(results: Results, exhibits: list[Exhibit], folder: Path) -> None:
    cohort = results.cohort
    ids = results.samples.frame["id"]
    classes = [cohort.facts["classes"][label] for label in results.labels]
    class_of = {} if results.samples.dated else dict(zip(ids, classes, strict=True))
    kinds = {
        modality: _recordings(rows.sort_values(["id", "file"]), class_of)
        for modality, rows in cohort.recordings.groupby("modality")
    }
    render(
        "quality.html",
        folder / "quality.html",
        name=results.name,
        study=results.study,
        people=ids.nunique(),
        losses=cohort.losses.dropna(axis=1, how="all"),
        kinds=kinds,
        exhibits=[exhibit for exhibit in exhibits if exhibit.private],
        sketches=sketches,
    )


def _recordings(rows: pd.DataFrame, class_of: dict[str, str]) -> dict[str, Any]:
    """One kind's recordings, those that need a look first, and the spread of their measures."""
    notes = [json.loads(text) for text in rows["notes"]]
    values = [note.get("properties", {}) | note.get("measures", {}) for note in notes]
    numbers = pd.DataFrame(values, dtype=float)
    gaps = (numbers - numbers.median()).abs()
    # Where most recordings agree exactly, the mean gap stands in for the median one.
    spread = (1.4826 * gaps.median()).where(gaps.median() > 0, 1.2533 * gaps.mean())
    unusual = (gaps > UNUSUAL * spread).to_numpy(bool)
    cards = [
        {key: None if pd.isna(value) else value for key, value in row.items()}
        | {
            "class": class_of.get(row["id"]),
            "numbers": found,
            "unusual": list(numbers.columns[odd]),
        }
        | {"actions": note.get("actions", []), "preview": note.get("preview")}
        for row, note, found, odd in zip(
            rows.to_dict("records"), notes, values, unusual, strict=True
        )
    ]
    cards.sort(key=lambda card: (not card["reason"], not card["unusual"]))
    columns = {"least": numbers.min(), "median": numbers.median(), "most": numbers.max()}
    summary = pd.DataFrame(columns).dropna().round(3).map("{:g}".format)
    return {"cards": cards, "spread": summary.rename_axis("measure").reset_index()}
