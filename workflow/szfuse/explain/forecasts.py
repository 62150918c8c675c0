"""The forecasts that the relapse analyses share."""

from __future__ import annotations

import pandas as pd

from szfuse.evaluation.results import Results


def forecasts(results: Results) -> pd.DataFrame:
    """The headline predictions, each with `days_to_relapse` and the date of the next `relapse`."""
    rows = results.predictions
    rows = rows[(rows["scheme"] == "cv") & rows["task"].isna()]
    days = results.cohort.outcomes["days_to_relapse"].to_numpy()[rows["sample"]]
    return rows.assign(days_to_relapse=days, relapse=rows["date"] + pd.to_timedelta(days, unit="D"))


def main_model(results: Results) -> str:
    """The first `relapse_fusion`, or else the first model. Never the one that scored best."""
    return min(results.recipes, key=lambda name: results.recipes[name].kind != "relapse_fusion")


def risk_by_visit(results: Results, model: str) -> pd.DataFrame:
    """One model's forecasts, averaged over the repeats, indexed by sample."""
    rows = forecasts(results)
    by_sample = rows[rows["model"] == model].groupby("sample")
    facts = by_sample[["id", "date", "label", "relapse"]].first()
    return facts.assign(probability=by_sample["probability"].mean())
