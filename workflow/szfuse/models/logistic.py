"""Ridge logistic regression."""

import numpy as np

from szfuse.config.table_models import LogisticSettings
from szfuse.models.table_model import TableModel
from szfuse.stats.ridge import fit_logistic, sigmoid

LOGIT_VARIANCE = 4
"""The default penalty expects logits with this variance, however many features there are."""


class Logistic(TableModel[LogisticSettings]):
    def _learn(
        self, x: np.ndarray, labels: np.ndarray, settings: LogisticSettings, seed: int
    ) -> None:
        weights, intercept = fit_logistic(x, labels, settings.c or LOGIT_VARIANCE / x.shape[1])
        self.state = {"weights": weights, "intercept": np.array(intercept)}

    def _probability(self, x: np.ndarray) -> np.ndarray:
        return sigmoid(x @ self.state["weights"] + self.state["intercept"])
