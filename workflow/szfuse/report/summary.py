"""`metrics.json`, `tables/` and `plots/`: the aggregates that go to git."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from szfuse.evaluation.results import Results
from szfuse.report.scores import Rows, Scores
from szfuse.report.tables import contrasts, curves, people, performance, training, validity
from szfuse.stats.metrics import METRICS
from szfuse.store.text import write_csv, write_json

DECIMALS = 4
FILES: dict[str, tuple[Callable[[Scores], Rows], ...]] = {
    "tables": (
        people.flow,
        people.inputs,
        people.demographics,
        performance.metrics,
        performance.folds,
        performance.confusion,
        performance.per_class,
        performance.calibration,
        performance.predictive_values,
        performance.permutation,
        performance.holdout,
        performance.holdout_spread,
        contrasts.comparisons,
        contrasts.ablations,
        contrasts.parts,
        validity.subgroups,
        validity.leave_site_out,
        validity.drift,
        validity.external,
        training.training,
        training.learned,
    ),
    "plots": (
        curves.roc,
        curves.precision_recall,
        curves.calibration,
        curves.decision,
        curves.coverage,
        curves.permuted,
        curves.learning,
        training.epochs,
    ),
}
"""Each function's rows become a file of its name. No rows, no file, but for `ALWAYS`."""
ALWAYS = {
    "plots/roc": ("model", "false_positive_rate", "true_positive_rate"),
    "plots/precision_recall": ("model", "recall", "precision"),
    "plots/calibration": ("model", "predicted", "observed"),
}


def write_summary(results: Results, folder: Path) -> None:
    """Beside the CSV files, `exact/` keeps each one unrounded and unescaped, for the report."""
    scores = Scores(results)
    for kind, makers in FILES.items():
        for make in makers:
            name = f"{kind}/{make.__name__}"
            frame = pd.DataFrame(list(make(scores)), columns=ALWAYS.get(name))
            if frame.columns.empty:
                continue
            for parent in (folder / kind, folder / "exact" / kind):
                parent.mkdir(parents=True, exist_ok=True)
            frame.to_parquet(folder / "exact" / f"{name}.parquet", index=False)
            # Rounding must not turn a p-value into zero.
            tests = frame.filter(regex="(^|_)p$").clip(lower=10.0**-DECIMALS)
            write_csv(folder / f"{name}.csv", frame.assign(**tests), DECIMALS)

    rows = {model: scores.estimate(runs).row(*METRICS) for model, runs in scores.headline.items()}
    keys = ("auc", "auc_low", "auc_high", *METRICS[1:])
    write_json(
        folder / "metrics.json",
        {model: {key: _rounded(row[key]) for key in keys} for model, row in rows.items()},
    )


def _rounded(value: float) -> float | None:
    return None if pd.isna(value) else round(value, DECIMALS) + 0.0
