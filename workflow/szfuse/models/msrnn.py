"""The MRI paper's model: selected features, laid out as an image, through the multiscale network."""

from pathlib import Path
from typing import Any

import numpy as np

from szfuse.config.table_models import MsRnnSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context
from szfuse.models.network import NetworkModel
from szfuse.models.table_features import TableFeatures
from szfuse.networks.msrnn import MsRnn
from szfuse.training.examples import Examples, Targets


class MsRnnModel(NetworkModel[MsRnnSettings]):
    network: MsRnn
    features: TableFeatures

    def describe(self, samples: Samples, labels: np.ndarray) -> dict[str, Any]:
        self.features = TableFeatures.of(self.inputs, self.settings)
        x = self.features.fit(samples, labels)
        self.threshold = float(labels.mean())
        rises = (labels - labels.mean()) @ x >= 0
        return {"signs": np.where(rises | (not self.settings.align_signs), 1, -1).tolist()}

    def build(self, pretrained: bool) -> MsRnn:
        settings, count = self.settings, len(self.spec["signs"])
        return MsRnn(
            count, settings.image_size, settings.filters, settings.kernel, settings.plain_start
        )

    def examples(self, samples: Samples) -> Examples:
        x = self.features.transform(samples) * self.spec["signs"]
        return Examples({"features": x}, np.arange(len(x)), augmented=("features",))

    def _train(
        self,
        examples: Examples,
        targets: Targets,
        settings: MsRnnSettings,
        context: Context,
        validation: Examples | None = None,
    ) -> None:
        """Noise acts as a ridge penalty, of which many samples or few features need less."""
        if settings.suit_size:
            count = len(self.spec["signs"])
            changes = {
                "noise": settings.noise * (count / len(examples)) ** 0.5,
                "learning_rate": settings.learning_rate * 100 / max(count, 10),
            }
            settings = settings.model_copy(update=changes)
        super()._train(examples, targets, settings, context, validation)

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.features.save(folder / "features.json")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.features = TableFeatures(self.inputs).load(folder / "features.json")
