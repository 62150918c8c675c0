"""What the fits of the folds logged."""

from typing import Any

import numpy as np
import pandas as pd

from szfuse.report.scores import Rows, Scores
from szfuse.stats.metrics import METRICS


def _logs(scores: Scores, model: str) -> list[dict[str, Any]]:
    return [log for log in scores.results.logs if (log["model"], log["scheme"]) == (model, "cv")]


def _histories(scores: Scores, model: str) -> list[list[dict[str, float]]]:
    return [log["history"] for log in _logs(scores, model) if log["history"]]


def _last_watched(history: list[dict[str, float]]) -> dict[str, float]:
    """Final epochs may train on the validation people too, and then have no validation scores."""
    return next((row for row in reversed(history) if "validation_loss" in row), history[-1])


def training(scores: Scores) -> Rows:
    """Each fit's last epoch on its training and inner validation people, beside the test score."""
    for model, runs in scores.headline.items():
        if not (histories := _histories(scores, model)):
            continue
        last = pd.DataFrame([_last_watched(history) for history in histories]).astype(float).mean()
        for metric in ("loss", *METRICS):
            if f"train_{metric}" in last:
                yield {
                    "model": model,
                    "metric": metric,
                    "epochs": last["epoch"],
                    "training": last[f"train_{metric}"],
                    "validation": last.get(f"validation_{metric}", np.nan),
                    "test": scores.estimate(runs).value.get(metric, np.nan),
                }


def epochs(scores: Scores) -> Rows:
    """The mean of everything logged, over the fits that reached each epoch."""
    for model in scores.headline:
        if rows := [row for history in _histories(scores, model) for row in history]:
            by_epoch = pd.DataFrame(rows).astype(float).groupby("epoch")
            for (epoch, means), fits in zip(
                by_epoch.mean().iterrows(), by_epoch.size(), strict=True
            ):
                yield {"model": model, "epoch": int(epoch), "fits": fits, **means}


def learned(scores: Scores) -> Rows:
    """Small facts about the fits, such as weights and chosen settings, over the folds."""
    for model in scores.headline:
        values: dict[tuple[str, str], list[float]] = {}
        for log in _logs(scores, model):
            for what, facts in log["learned"].items():
                for name, value in facts.items():
                    if name not in scores.rare:
                        values.setdefault((what, name), []).append(value)
        for (what, name), each in values.items():
            found = pd.Series(each, dtype=float)
            place = {"model": model, "what": what, "name": name, "fits": len(found)}
            yield place | {"mean": found.mean(), "sd": found.std()}
