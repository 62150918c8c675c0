"""What the classical models share: features prepared in the fold, tuning, and saving."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np

from szfuse.config.table_models import TableSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context, Model
from szfuse.models.estimator import load_estimator, save_estimator
from szfuse.models.table_features import TableFeatures
from szfuse.stats.splits import inner_folds
from szfuse.store.text import read_json, write_json

INNER_FOLDS = 5


class TableModel[S: TableSettings](Model[S]):
    """A subclass learns from a matrix, and keeps what it learned in `state` and `estimator`.

    The threshold is the training prevalence, where calibrated probabilities balance the classes.
    """

    def __init__(self, settings: S, inputs: Sequence[str]) -> None:
        super().__init__(settings, inputs)
        self.features = TableFeatures(inputs)
        self.prevalence = 0.5
        self.state: dict[str, np.ndarray] = {}
        self.estimator: Any = None

    @abstractmethod
    def _learn(self, x: np.ndarray, labels: np.ndarray, settings: S, seed: int) -> None: ...

    @abstractmethod
    def _probability(self, x: np.ndarray) -> np.ndarray: ...

    def _calibrate(self, samples: Samples, labels: np.ndarray, settings: S, seed: int) -> None:
        """For a model whose scores are not yet probabilities."""

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        settings = self._tuned(samples, labels, context.seed)
        self._fit(samples, labels, settings, context.seed)
        self._calibrate(samples, labels, settings, context.seed)
        self.threshold = float(np.clip(self.prevalence, 0.001, 0.999))

    def predict(self, samples: Samples) -> np.ndarray:
        if self.prevalence in (0, 1) or not len(samples):
            return np.full(len(samples), self.prevalence)
        return self._probability(self.features.transform(samples))

    def save(self, folder: Path) -> None:
        self.features.save(folder / "features.json")
        write_json(folder / "state.json", {"prevalence": self.prevalence, **self.state}, None)
        if self.estimator is not None:
            save_estimator(self.estimator, folder / "estimator.skops")

    def load(self, folder: Path) -> None:
        self.features.load(folder / "features.json")
        state = read_json(folder / "state.json")
        self.prevalence = state.pop("prevalence")
        self.state = {name: np.array(values) for name, values in state.items()}
        if (folder / "estimator.skops").exists():
            self.estimator = load_estimator(folder / "estimator.skops")

    def _fit(self, samples: Samples, labels: np.ndarray, settings: S, seed: int) -> None:
        self.features = TableFeatures.of(self.inputs, settings)
        x = self.features.fit(samples, labels)
        self.prevalence = float(labels.mean())
        if 0 < self.prevalence < 1:
            self._learn(x, labels, settings, seed)

    def _unseen(
        self,
        samples: Samples,
        labels: np.ndarray,
        settings: S,
        seed: int,
        score: Callable[[Self, Samples], np.ndarray],
    ) -> np.ndarray | None:
        """Each sample's score from a fit, selection too, without its person; None if too few."""
        splits = inner_folds(labels, samples.groups, INNER_FOLDS, seed)
        scores = np.empty(len(samples))
        for train, test in splits:
            model = type(self)(settings, self.inputs)
            model._fit(samples.take(train), labels[train], settings, seed)
            scores[test] = score(model, samples.take(test))
        return scores if splits else None

    def _tuned(self, samples: Samples, labels: np.ndarray, seed: int) -> S:
        """The candidate with the best Brier score on inner folds."""
        candidates = self.settings.candidates()
        if len(candidates) == 1:
            return candidates[0]

        def brier(settings: S) -> float:
            scores = self._unseen(samples, labels, settings, seed, TableModel.predict)
            return 0.0 if scores is None else float(np.mean((scores - labels) ** 2))

        best = min(candidates, key=brier)
        for name in self.settings.tune:
            values = dict.fromkeys(getattr(candidate, name) for candidate in candidates)
            self.learned[f"tuned_{name}"] = {
                str(v): float(v == getattr(best, name)) for v in values
            }
        return best
