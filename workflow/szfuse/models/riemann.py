"""Filter-bank covariances in the tangent space at their mean, then ridge logistic regression."""

from pathlib import Path

import numpy as np
from pyriemann.geometry.mean import mean_riemann
from pyriemann.geometry.tangentspace import tangent_space
from safetensors.numpy import load_file, save_file

from szfuse.config.eeg_models import RiemannSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context, Model
from szfuse.stats.ridge import fit_logistic, sigmoid
from szfuse.store.keys import key_of

MEAN_FROM = 500
"""At most this many training recordings, evenly spread, place the mean."""


class Riemann(Model[RiemannSettings]):
    state: dict[str, np.ndarray]

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        recordings = samples.windows("covariances")
        self.state = {"means": training_means(samples)}
        vectors = tangent_vectors(recordings[:], self.state["means"])
        weights, intercept = fit_logistic(vectors, labels[recordings.sample], self.settings.c)
        self.state |= {"weights": weights, "intercept": np.array([intercept])}
        self.threshold = float(labels.mean())

    def predict(self, samples: Samples) -> np.ndarray:
        recordings = samples.windows("covariances")
        vectors = tangent_vectors(recordings[:], self.state["means"])
        return recordings.mean_by_sample(
            sigmoid(vectors @ self.state["weights"] + self.state["intercept"])
        )

    def save(self, folder: Path) -> None:
        save_file(self.state, folder / "state.safetensors")

    def load(self, folder: Path) -> None:
        self.state = load_file(folder / "state.safetensors")


def training_means(samples: Samples) -> np.ndarray:
    """Each band's Riemannian mean over these samples. It needs no labels, so permutations share it."""

    def compute() -> np.ndarray:
        recordings = samples.windows("covariances")
        matrices = recordings[:: -(-len(recordings) // MEAN_FROM)]
        return np.stack([mean_riemann(band, tol=1e-4) for band in matrices.swapaxes(0, 1)])

    return samples.inputs.remember(("means", samples.task, key_of(samples.rows.tolist())), compute)


def tangent_vectors(matrices: np.ndarray, means: np.ndarray) -> np.ndarray:
    """From [recording, band, channel, channel] to one vector for each recording."""
    bands = zip(matrices.swapaxes(0, 1), means, strict=True)
    return np.hstack([tangent_space(band, mean) for band, mean in bands])
