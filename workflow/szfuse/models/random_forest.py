"""A random forest."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from szfuse.config.table_models import RandomForestSettings
from szfuse.models.table_model import TableModel


class RandomForest(TableModel[RandomForestSettings]):
    def _learn(
        self, x: np.ndarray, labels: np.ndarray, settings: RandomForestSettings, seed: int
    ) -> None:
        self.estimator = RandomForestClassifier(
            settings.trees,
            max_depth=settings.max_depth,
            min_samples_leaf=settings.min_leaf,
            random_state=seed,
        ).fit(x, labels)

    def _probability(self, x: np.ndarray) -> np.ndarray:
        """One more vote, split by the prevalence, keeps probabilities off 0 and 1."""
        trees = self.estimator.n_estimators
        return (self.estimator.predict_proba(x)[:, 1] * trees + self.prevalence) / (trees + 1)
