"""The four ResNet18 models of the speech paper."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from szfuse.config.speech_models import ResNetAseSettings, ResNetMfccSettings, ResNetSettings
from szfuse.features.speech.mel import cepstrum
from szfuse.inputs.samples import Samples
from szfuse.inputs.windows import Windows
from szfuse.models.ase import AseFeatures
from szfuse.models.base import Context
from szfuse.models.logistic import LOGIT_VARIANCE
from szfuse.models.network import NetworkModel
from szfuse.networks.pretrained import timm_network
from szfuse.networks.resnet import SpeechResNet
from szfuse.stats.ridge import fit_logistic
from szfuse.training.examples import Examples, Rows

AT_ONCE = 256


class ResNetModel(NetworkModel[ResNetSettings]):
    def __init__(self, settings: ResNetSettings, inputs: Sequence[str]) -> None:
        super().__init__(settings, inputs)
        self.ase = AseFeatures(settings.ase) if isinstance(settings, ResNetAseSettings) else None
        self.mfccs = settings.mfccs if isinstance(settings, ResNetMfccSettings) else 0

    def describe(self, samples: Samples, labels: np.ndarray) -> dict[str, Any]:
        spec: dict[str, Any] = {"side_features": self.mfccs}
        if self.ase:
            spec["side_features"] += self.ase.fit(samples).shape[1]
        if self.mfccs:
            values = self._mfccs(samples.windows("log_mel"))
            spec["mfcc_mean"] = values.mean(axis=0).tolist()
            spec["mfcc_sd"] = values.std(axis=0).clip(0.1).tolist()
        return spec

    def build(self, pretrained: bool) -> SpeechResNet:
        settings = self.settings
        pretrained = pretrained and settings.pretrained
        return SpeechResNet(
            timm_network(settings.weights, pretrained, settings.weights_file),
            settings.stages,
            settings.log_mel.bands,
            settings.image_size,
            settings.pooling == "time",
            self.spec["side_features"],
        )

    def initialise(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        """The convolutions memorise voices long before a few side weights have grown from 0."""
        windows = samples.windows("log_mel")
        groups = self._side(samples, windows) if self.settings.side_start else []
        if groups and 0 < labels.mean() < 1:
            scale = np.concatenate([[group.shape[1] ** -0.5] * group.shape[1] for group in groups])
            means = windows.mean_by_sample(np.hstack(groups))
            weights, _ = fit_logistic(means * scale, labels, LOGIT_VARIANCE / len(groups))
            assert isinstance(self.network, SpeechResNet)
            self.network.head.weight.data[0, -len(scale) :] = torch.from_numpy(weights * scale)

    def examples(self, samples: Samples) -> Examples:
        windows = samples.windows("log_mel")
        inputs: dict[str, Rows] = {"image": windows}
        if groups := self._side(samples, windows):
            inputs["side"] = np.hstack(groups)
        return Examples(inputs, windows.sample, augmented=("image",))

    def save(self, folder: Path) -> None:
        super().save(folder)
        if self.ase:
            self.ase.save(folder)

    def load(self, folder: Path) -> None:
        super().load(folder)
        if self.ase:
            self.ase.load(folder)

    def _side(self, samples: Samples, windows: Windows) -> list[np.ndarray]:
        """Each window's standardised ASE and MFCCs, as far as the model has them."""
        groups = [self.ase.transform(samples)[windows.sample]] if self.ase else []
        if self.mfccs:
            groups.append((self._mfccs(windows) - self.spec["mfcc_mean"]) / self.spec["mfcc_sd"])
        return groups

    def _mfccs(self, windows: Windows) -> np.ndarray:
        """Each window's mean MFCCs, unmasked. The DCT is linear, so the mean can come first."""
        means = np.empty((len(windows), self.settings.log_mel.bands))
        for start in range(0, len(windows), AT_ONCE):
            rows = slice(start, start + AT_ONCE)
            means[rows] = windows[rows][:, 0].mean(axis=2, dtype=np.float32)
        return cepstrum(means, self.mfccs)
