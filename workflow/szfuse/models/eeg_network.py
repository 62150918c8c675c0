"""What the EEG networks share as models: they read some steps' windows, and nothing else."""

import math
from typing import Any

import numpy as np

from szfuse.config.eeg_networks import EegNetworkSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context
from szfuse.models.network import NetworkModel
from szfuse.training.examples import Examples

CALIBRATION_VALUES = 2**23
"""About how many input values the scales are learned from."""


class EegNetworkModel[S: EegNetworkSettings](NetworkModel[S]):
    network: Any

    @property
    def steps(self) -> tuple[str, ...]:
        return ("eeg_windows",)

    def describe(self, samples: Samples, labels: np.ndarray) -> dict[str, Any]:
        layout = samples.layout("eeg")
        shapes = {step: list(samples.windows(step).shape) for step in self.steps}
        return {key: layout[key] for key in ("channels", "rate", "band")} | {"shapes": shapes}

    def examples(self, samples: Samples) -> Examples:
        windows = {step: samples.windows(step) for step in self.steps}
        examples = Examples(windows, windows[self.steps[0]].sample, augmented=self.steps)
        return examples.spaced(self.settings.max_windows) if self.settings.max_windows else examples

    def initialise(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        values = math.prod(self.spec["shapes"][self.steps[0]])
        some = self.examples(samples).thinned(max(CALIBRATION_VALUES // values, 64))
        self.network.calibrate(some.batch(np.arange(len(some))))

    @property
    def signal(self) -> tuple[int, int, float, tuple[float, float]]:
        """A raw window's channels, samples, rate and band."""
        channels, samples = self.spec["shapes"]["eeg_windows"]
        return channels, samples, self.spec["rate"], tuple(self.spec["band"])
