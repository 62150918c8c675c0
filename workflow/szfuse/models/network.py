"""What turns a torch network into a model: the inner split, training, scoring and its files."""

from abc import abstractmethod
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.torch import load_file, save_file
from torch import nn

from szfuse.config.training import NetworkSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context, Model
from szfuse.stats.splits import holdout
from szfuse.store.text import read_json, write_json
from szfuse.training.examples import Examples, Targets
from szfuse.training.hardware import best_device
from szfuse.training.predict import probabilities
from szfuse.training.trainer import random_stream, train


class NetworkModel[S: NetworkSettings](Model[S]):
    """A subclass supplies `describe`, `build` and `examples`, and perhaps `initialise`."""

    spec: dict[str, Any]
    network: nn.Module
    prior_shift: float

    @abstractmethod
    def describe(self, samples: Samples, labels: np.ndarray) -> dict[str, Any]:
        """JSON for `self.spec`: the sizes that `build` needs, and what `examples` needs learned."""

    @abstractmethod
    def build(self, pretrained: bool) -> nn.Module:
        """A new network. `pretrained` is false when saved weights are about to replace its own."""

    @abstractmethod
    def examples(self, samples: Samples) -> Examples:
        """The network's inputs. Each row must depend only on its own sample and on `self.spec`."""

    def initialise(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        """Set weights or buffers of the new `self.network` from the training people."""

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        settings, labels = self.settings, np.asarray(labels, dtype=int)
        learners, held = np.arange(len(samples)), np.zeros(0, dtype=int)
        if settings.validation_share:
            learners, held = holdout(
                labels, samples.groups, settings.validation_share, context.seed
            )
        with random_stream(context.seed):
            self.spec = self.describe(samples.take(learners), labels[learners])
            self.network = self.build(pretrained=True)
            self.initialise(samples.take(learners), labels[learners], context)
        self.network.to(best_device(self.network, self.settings.preset))

        examples = self.examples(samples)
        targets = Targets(labels, samples.frame["id"].to_numpy(dtype=str), samples.sites)
        is_held = np.isin(examples.sample, held)
        validation = examples.take(np.flatnonzero(is_held)) if is_held.any() else None
        self.history = []
        self._train(examples.take(np.flatnonzero(~is_held)), targets, settings, context, validation)
        self.held_out = held if len(held) else None
        if settings.final_epochs:
            changes = {"epochs": settings.final_epochs, "warmup_epochs": 0, "cycles": 1}
            self._train(
                examples, targets, settings.model_copy(update=changes), context.child("all")
            )
            self.held_out = None

    def _train(
        self,
        examples: Examples,
        targets: Targets,
        settings: S,
        context: Context,
        validation: Examples | None = None,
    ) -> None:
        file = context.resume and context.resume / "checkpoint.safetensors"
        trained = train(
            self.network, examples, targets, settings, context.seed, validation, file, context.name
        )
        done = len(self.history)
        self.history += [row | {"epoch": done + row["epoch"]} for row in trained.history]
        self.prior_shift = trained.prior_shift

    def predict(self, samples: Samples) -> np.ndarray:
        return self.score(self.examples(samples), len(samples))

    def score(self, examples: Examples, samples: int) -> np.ndarray:
        """The mean probability of each sample's rows."""
        rows = probabilities(self.network, examples, self.settings.batch_size, self.prior_shift)
        return examples.sample_means(rows, samples)

    def save(self, folder: Path) -> None:
        weights = {name: x.contiguous() for name, x in self.network.state_dict().items()}
        save_file(weights, folder / "weights.safetensors")
        write_json(folder / "network.json", {"spec": self.spec, "prior_shift": self.prior_shift})

    def load(self, folder: Path) -> None:
        saved = read_json(folder / "network.json")
        self.spec, self.prior_shift = saved["spec"], saved["prior_shift"]
        self.network = self.build(pretrained=False)
        self.network.load_state_dict(load_file(folder / "weights.safetensors"))
        self.network.to(best_device(self.network, self.settings.preset)).eval()
