"""A small fully connected network."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from szfuse.config.table_models import MlpSettings
from szfuse.models.table_model import TableModel


class Mlp(TableModel[MlpSettings]):
    def _learn(self, x: np.ndarray, labels: np.ndarray, settings: MlpSettings, seed: int) -> None:
        network = MLPClassifier(
            settings.hidden,
            solver="lbfgs",
            alpha=settings.penalty,
            max_iter=settings.iterations,
            random_state=seed,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self.estimator = network.fit(x, labels)

    def _probability(self, x: np.ndarray) -> np.ndarray:
        return self.estimator.predict_proba(x)[:, 1]
