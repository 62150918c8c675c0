"""Gradient-boosted trees."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from szfuse.config.table_models import GradientBoostingSettings
from szfuse.models.table_model import TableModel


class GradientBoosting(TableModel[GradientBoostingSettings]):
    def _learn(
        self, x: np.ndarray, labels: np.ndarray, settings: GradientBoostingSettings, seed: int
    ) -> None:
        self.estimator = HistGradientBoostingClassifier(
            max_iter=settings.trees,
            learning_rate=settings.learning_rate,
            max_depth=settings.max_depth,
            min_samples_leaf=settings.min_leaf or int(np.clip(len(x) // 10, 1, 20)),
            l2_regularization=5,
            max_features=0.3,
            early_stopping=False,  # It would split by row, not by person.
            random_state=seed,
        ).fit(x, labels)

    def _probability(self, x: np.ndarray) -> np.ndarray:
        return self.estimator.predict_proba(x)[:, 1]
