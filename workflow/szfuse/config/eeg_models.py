"""The settings of the classical EEG models."""

from pydantic import Field

from szfuse.config.base import Settings
from szfuse.config.eeg import Covariances
from szfuse.config.model import ModelSettings, recorded
from szfuse.config.table_models import LogisticSettings
lazy from szfuse.config.study import Study


class BandPowerSettings(LogisticSettings):
    """Ridge logistic regression on each channel's log band powers."""

    columns: tuple[str, ...] | None = Field(("*_power_*",), min_length=1)
    """The features to use, by name or by pattern."""
    select: int | None = Field(None, ge=1)
    """How many features to keep, by ANOVA on the training people; `null` keeps all."""
    c: float | None = Field(1, gt=0, le=1e6)
    """The inverse of the penalty, as in scikit-learn."""

    def _default_inputs(self, study: Study) -> list[str]:
        return recorded(study, "eeg")


class RiemannSettings(ModelSettings):
    """Ridge logistic regression on filter-bank covariances, in the tangent space at their mean."""

    covariances: Covariances = Covariances()
    """The bands."""
    c: float = Field(1, gt=0, le=1e6)
    """The inverse of the penalty, as in scikit-learn."""

    def inputs_used(self, study: Study) -> list[str]:
        return recorded(study, "eeg")

    def steps(self, study: Study) -> dict[str, Settings]:
        return {"covariances": self.covariances}
