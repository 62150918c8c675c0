"""The settings of `auto`."""

from typing import ClassVar

from szfuse.config.base import Settings
from szfuse.config.eeg import Covariances
from szfuse.config.model import ModelSettings
from szfuse.config.table_models import ChosenInputs
lazy from szfuse.config.study import Study


class AutoSettings(ChosenInputs):
    """A few ridge models on each input, weighed and calibrated on people that they left out."""

    FUSES_TASKS: ClassVar[bool] = False

    covariances: Covariances = Covariances()
    """The bands of the EEG's covariances."""

    def steps(self, study: Study) -> dict[str, Settings]:
        eeg = {"covariances": self.covariances} if "eeg" in self.inputs_used(study) else {}
        return super().steps(study) | eeg

    def variants(self, study: Study) -> dict[str, ModelSettings]:
        """None: its parts already give each input alone, and all but each."""
        return {}
