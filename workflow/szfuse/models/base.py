"""The contract of every model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from szfuse.config.model import ModelSettings
from szfuse.inputs.samples import Samples
from szfuse.store.keys import seed_of


@dataclass(frozen=True)
class Context:
    """The circumstances of one fit."""

    seed: int = 0
    """Derived from the study's seed, the repeat and the fold. All randomness comes from it."""
    resume: Path | None = None
    """A folder for mid-training checkpoints. It is deleted when the whole job has finished."""
    name: str = ""
    """What to call this fit in a progress line."""

    def child(self, tag: str | int) -> Context:
        """The context of a fit inside this one."""
        resume = self.resume and self.resume / str(seed_of(tag))
        return Context(seed_of(self.seed, tag), resume, f"{self.name} {tag}")


class Model[S: ModelSettings](ABC):
    """Learns everything, preprocessing too, from the samples that `fit` is given.

    `fit` and `predict` get only samples that have at least one of `inputs`.
    """

    def __init__(self, settings: S, inputs: Sequence[str]) -> None:
        self.settings = settings
        self.inputs = list(inputs)
        self.threshold = 0.5
        """Probabilities from here up count as positive. The model folder saves and restores it."""
        self.history: list[dict[str, float]] = []
        """A row for each epoch: `epoch`, `train_loss`, `validation_loss`, `validation_auc`, ..."""
        self.learned: dict[str, dict[str, float]] = {}
        """Small facts about the fit for the report, such as `{"task_weights": {task: weight}}`."""
        self.held_out: np.ndarray | None = None
        """Positions of the samples given to `fit` that never updated the weights, if any."""

    @abstractmethod
    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        """Learn from samples whose labels are 0 or 1."""

    @abstractmethod
    def predict(self, samples: Samples) -> np.ndarray:
        """Each sample's probability of label 1. It must not depend on the other samples."""

    def parts(self, samples: Samples) -> dict[str, np.ndarray]:
        """Probabilities from each task or input alone, NaN where it is absent.

        They become the predictions' rows that have a `task`.
        """
        return {}

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write what was learned into an existing, empty folder, with no pickle."""

    @abstractmethod
    def load(self, folder: Path) -> None:
        """Restore what `save` wrote, into a model made with the same settings and inputs."""


AnyModel = Model[Any]
