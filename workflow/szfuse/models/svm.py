"""A support vector machine, with Platt scaling on people that it did not see."""

import numpy as np
from sklearn.svm import SVC

from szfuse.config.table_models import SvmSettings
from szfuse.inputs.samples import Samples
from szfuse.models.table_model import TableModel
from szfuse.stats.ridge import fit_logistic, sigmoid

USUAL_SLOPE = 2.0
"""Logits for each unit of margin. With few people, the fitted slope stays near it."""
LEAST_SLOPE = 0.25
"""A noisy calibration must not flatten or reverse the ranking."""


class Svm(TableModel[SvmSettings]):
    def _learn(self, x: np.ndarray, labels: np.ndarray, settings: SvmSettings, seed: int) -> None:
        cost = settings.c / x.shape[1] if settings.kernel == "linear" else settings.c
        gamma = settings.gamma / x.shape[1]
        machine = SVC(kernel=settings.kernel, C=cost, gamma=gamma, class_weight="balanced")
        self.estimator = machine.fit(x, labels)
        odds = self.prevalence / (1 - self.prevalence)
        self.state = {"platt": np.array([USUAL_SLOPE, np.log(odds)])}

    def _calibrate(
        self, samples: Samples, labels: np.ndarray, settings: SvmSettings, seed: int
    ) -> None:
        margins = self._unseen(samples, labels, settings, seed, Svm._margin)
        if margins is not None:
            change, _ = fit_logistic(margins[:, None], labels, 1, USUAL_SLOPE * margins)
            slope = max(USUAL_SLOPE + change[0], LEAST_SLOPE)
            _, intercept = fit_logistic(np.empty((len(labels), 0)), labels, 1, slope * margins)
            self.state = {"platt": np.array([slope, intercept])}

    def _margin(self, samples: Samples) -> np.ndarray:
        return self.estimator.decision_function(self.features.transform(samples))

    def _probability(self, x: np.ndarray) -> np.ndarray:
        return sigmoid(np.polyval(self.state["platt"], self.estimator.decision_function(x)))
