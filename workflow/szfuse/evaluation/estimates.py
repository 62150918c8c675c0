"""From predictions to metrics with intervals: pool a repeat's folds, then average the repeats."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from szfuse.stats.intervals import Bootstrap, newcombe, percentile_interval, widest, wilson
from szfuse.stats.metrics import METRICS, auc, confusion, score, shares

MIN_PEOPLE = 5
"""Nothing public describes or names a set of fewer people."""


@dataclass(frozen=True, eq=False)
class Run:
    """One repeat's predictions, in the order of the cohort's samples."""

    repeat: int
    sample: np.ndarray
    fold: np.ndarray
    label: np.ndarray
    probability: np.ndarray
    threshold: np.ndarray

    def where(self, keep: np.ndarray) -> Run:
        if keep.all():
            return self
        columns = (self.sample, self.fold, self.label, self.probability, self.threshold)
        return Run(self.repeat, *(column[keep] for column in columns))

    def folds(self) -> dict[int, Run]:
        return {int(fold): self.where(self.fold == fold) for fold in np.unique(self.fold)}

    @property
    def calls(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The arguments of the functions that score."""
        return self.label, self.probability, self.threshold


Runs = tuple[Run, ...]


class Source(NamedTuple):
    model: str
    scheme: str
    task: str | None


def split_runs(predictions: pd.DataFrame) -> dict[Source, Runs]:
    """The repeats of every model, scheme and task, whatever the order of the rows."""
    scored = predictions[predictions["probability"].notna()]
    whole = [scored[name].to_numpy(int) for name in ("sample", "fold", "label")]
    columns = [*whole, *(scored[name].to_numpy(float) for name in ("probability", "threshold"))]
    keys = scored[["model", "scheme", "task", "repeat"]].astype({"task": "string"})
    groups: Any = keys.fillna({"task": ""}).groupby(list(keys), observed=True).indices
    found: dict[Source, list[Run]] = {}
    for (model, scheme, task, repeat), rows in sorted(groups.items()):
        rows = rows[np.argsort(columns[0][rows], kind="stable")]
        run = Run(int(repeat), *(column[rows] for column in columns))
        found.setdefault(Source(model, scheme, task or None), []).append(run)
    return {source: tuple(runs) for source, runs in found.items()}


def among(runs: Runs, members: np.ndarray) -> Runs:
    """The predictions for the samples under a mask over the whole cohort."""
    kept = (run.where(members[run.sample]) for run in runs)
    return tuple(run for run in kept if len(run.sample))


def paired(first: Runs, second: Runs) -> tuple[Runs, Runs]:
    """Both sets of predictions, on the repeats and samples that they share."""
    others = {run.repeat: run for run in second}
    pairs = [
        (one.where(shared), other.where(np.isin(other.sample, one.sample)))
        for one in first
        if (other := others.get(one.repeat)) and (shared := np.isin(one.sample, other.sample)).any()
    ]
    return tuple(pair[0] for pair in pairs), tuple(pair[1] for pair in pairs)


@dataclass(frozen=True)
class Estimate:
    size: dict[str, int]
    """`people`, `samples` and `positives`."""
    value: dict[str, float]
    interval: dict[str, tuple[float, float]]
    draws: dict[str, np.ndarray]
    """Each metric in each resample. Those of one `Scorer` are paired."""

    def row(self, *metrics: str) -> dict[str, float]:
        """The size, then each metric with its `_low` and `_high`."""
        row: dict[str, float] = dict(self.size)
        for name in metrics:
            low, high = self.interval[name]
            row |= {name: self.value[name], f"{name}_low": low, f"{name}_high": high}
        return row


class Scorer:
    """Scores any predictions for one cohort, whose `frame` has each sample's `id` and `group`.

    An interval is a bootstrap of groups. It is never narrower than the score interval, where a
    metric has one, because every resample of a small perfect result is perfect too. Other
    metrics then have no interval.
    """

    def __init__(self, frame: pd.DataFrame, seed: int) -> None:
        self._person = pd.factorize(frame["id"])[0]
        groups, self._unit = np.unique(frame["group"].to_numpy(), return_inverse=True)
        self._bootstrap = Bootstrap(len(groups), seed)
        self.estimate = cache(self._estimate)

    def people(self, samples: np.ndarray) -> int:
        return len(np.unique(self._person[samples]))

    def _estimate(self, runs: Runs) -> Estimate:
        scores = [score(*run.calls) for run in runs]
        resampled = [self._bootstrap.score(*run.calls, self._unit[run.sample]) for run in runs]
        value = {name: float(np.mean([each[name] for each in scores])) for name in METRICS}
        draws = {name: np.mean([each[name] for each in resampled], axis=0) for name in METRICS}
        cells = np.mean([confusion(*run.calls) for run in runs], axis=0)
        floors: dict[str, Any] = {name: wilson(*share) for name, share in shares(cells).items()}
        floors["auc"] = newcombe(value["auc"], cells[2:].sum(), cells[:2].sum())
        interval = {}
        for name, point in value.items():
            low, high = widest(percentile_interval(draws[name]), floors.get(name, (point, point)))
            interval[name] = (low, high) if low < high and not np.isnan(point) else (np.nan, np.nan)
        first = runs[0]
        size = {"people": self.people(first.sample), "samples": len(first.sample)}
        return Estimate(size | {"positives": int(first.label.sum())}, value, interval, draws)


def mean_auc(runs: Runs) -> float:
    return float(np.mean([auc(run.label, run.probability) for run in runs]))
