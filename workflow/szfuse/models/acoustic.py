"""A cheap baseline for speech: ridge logistic regression on the acoustic features."""

import numpy as np

from szfuse.config.table_models import LogisticSettings
from szfuse.models.logistic import Logistic
from szfuse.models.table_features import Feature


class Acoustic(Logistic):
    """Each family of features gets an equal share of the variance that the penalty allows.

    Otherwise 80 MFCC statistics, which mostly tell speakers apart, would drown 13 of prosody.
    """

    def _learn(
        self, x: np.ndarray, labels: np.ndarray, settings: LogisticSettings, seed: int
    ) -> None:
        families = [_family(feature) for feature in self.features.features]
        _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
        scale = np.sqrt(sizes.mean() / sizes[family])
        super()._learn(x * scale, labels, settings, seed)
        self.state["weights"] = self.state["weights"] * scale


def _family(feature: Feature) -> str:
    if feature.input != "speech":
        return f"input {feature.input}"
    kind = feature.column.partition("_")[0]
    return kind if kind in ("mfcc", "spectral") else "prosody"
