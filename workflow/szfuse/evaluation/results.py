"""What an analysis, the summary and the report are given."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from szfuse.config.jobs import Recipe, ResultsJob
from szfuse.config.study import Study
from szfuse.evaluation.cohort import Cohort, load_cohort
from szfuse.evaluation.schemes import cv_folds
from szfuse.inputs.samples import Samples
from szfuse.models.base import AnyModel
from szfuse.models.folder import load_model
from szfuse.stats.splits import Split
from szfuse.store.seals import SEAL
from szfuse.store.text import read_json


class FoldModel(NamedTuple):
    """A fold's fitted model, with the people that it did not see and those that it did."""

    model: AnyModel
    test: Samples
    labels: np.ndarray
    train: Samples


@dataclass
class Results:
    name: str
    study: Study
    raw: Path
    cohort: Cohort
    recipes: dict[str, Recipe]
    """The models in view, in the study's order: all, one, or none. See `explain.registry`."""
    fits: dict[str, list[Path]]

    @classmethod
    def of(cls, job: ResultsJob) -> Results:
        cohort = load_cohort(Path(job.cohort), job.shelves)
        fits = {model: [Path(folder) for folder in folders] for model, folders in job.fits.items()}
        return cls(job.name, job.study, Path(job.raw), cohort, job.recipes, fits)

    @property
    def samples(self) -> Samples:
        return self.cohort.samples

    @property
    def labels(self) -> np.ndarray:
        return self.cohort.labels

    @property
    def model(self) -> str:
        """The name of the one model in view."""
        (name,) = self.recipes
        return name

    def folds(self, repeat: int = 0) -> list[Split]:
        """The training and test positions that every model used."""
        return cv_folds(self.cohort, repeat)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """The columns of `predictions.parquet`, and `sample`: the row's position in `samples`."""
        files = [fit / "predictions.parquet" for fits in self.fits.values() for fit in fits]
        frames = [frame for file in files if len(frame := pd.read_parquet(file))]
        return pd.concat(frames, ignore_index=True)

    @cached_property
    def logs(self) -> list[dict[str, Any]]:
        """For each fit: `model`, `scheme`, `repeat`, `fold`, and the model's `history` and `learned`."""
        files = [fit / "log.json" for fits in self.fits.values() for fit in fits]
        return [*read_json(file) for file in files]

    @cached_property
    def provenance(self) -> dict[str, dict[str, Any]]:
        """For the cohort and each model: `key`, library `versions`, `hardware` and `threads`."""
        folders = {"cohort": self.cohort.folder} | {m: fits[0] for m, fits in self.fits.items()}
        return {name: read_json(folder / SEAL)["made"] for name, folder in folders.items()}

    def fold_models(self, model: str) -> list[FoldModel]:
        """The first repeat's models, each with the samples that have its inputs."""
        usable = self.samples.has(*self.recipes[model].inputs)
        found = []
        for number, (train, test) in enumerate(self.folds()):
            train, test = train[usable[train]], test[usable[test]]
            (folder,) = (p for fit in self.fits[model] if (p := fit / f"fold-{number}").is_dir())
            samples = self.samples.take(test)
            found.append(
                FoldModel(load_model(folder), samples, self.labels[test], self.samples.take(train))
            )
        return found
