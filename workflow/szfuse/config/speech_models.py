"""The settings of the speech models."""

from typing import Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from szfuse.config.base import Settings, suggest
from szfuse.config.model import recorded
from szfuse.config.speech import LogMel
from szfuse.config.table_models import LogisticSettings
from szfuse.config.training import NetworkSettings
lazy from szfuse.config.study import Study


class AcousticSettings(LogisticSettings):
    """Ridge logistic regression in which prosody, spectral shape and MFCCs have an equal say."""

    select: int | None = Field(None, ge=1)
    """How many features to keep, by ANOVA on the training people; `null` keeps all."""

    def _default_inputs(self, study: Study) -> list[str]:
        return recorded(study, "speech")


class Ase(Settings):
    """The covariates that hold age, sex and education. `null` leaves one out."""

    age: str | None = "age"
    """The covariate with age in years."""
    sex: str | None = "sex"
    """The covariate with sex, in any coding."""
    education: str | None = "education"
    """The covariate with years of education. A gap is filled from people of like sex and age."""


class ResNetSettings(NetworkSettings):
    """ResNet18 on log-Mel images."""

    COMPACT: ClassVar[dict[str, Any]] = {
        "epochs": 15,
        "batch_size": 16,
        "windows_per_epoch": 6,
        "learning_rate": 5e-4,
        "warmup_epochs": 1,
        "validation_share": 0,
        "class_weight": "balanced",
        "correct_prior": False,
        "shift": 0.5,
        "time_mask": 0.2,
        "frequency_mask": 0.15,
    }
    PAPER: ClassVar[dict[str, Any]] = {
        "per_task": True,
        "log_mel": {"fft": 2048, "hop": 512, "bands": 128, "centred": True},
        "stages": 4,
        "image_size": 224,
        "pooling": "global",
        "side_start": False,
        "epochs": 100,
        "batch_size": 64,
        "windows_per_epoch": None,
        "optimiser": "sgd",
        "learning_rate": 0.1,
        "min_learning_rate": 1e-4,
        "weight_decay": 0,
        "warmup_epochs": 10,
        "cycles": 3,
        "validation_share": 0.2,
        "early_stopping": "loss",
        "patience": 100,
        "class_weight": 0.333,
        "shift": 0,
    }

    log_mel: LogMel = LogMel()
    """The windows and their images."""
    pretrained: bool = True
    """Start from ImageNet weights. `false` starts from random ones, and downloads nothing."""
    weights: str = Field("resnet18.a1_in1k", pattern=r"^resnet18\.\w+$")
    """timm's name and tag for the weights."""
    weights_file: str | None = None
    """A safetensors file of those weights, for a site that cannot reach the hub."""
    stages: int = Field(3, ge=1, le=4)
    """How many of ResNet18's four stages to keep. The last holds three quarters of the weights."""
    image_size: int | None = Field(None, ge=32, le=512)
    """Resize each image to this square. By default, it keeps its bands and frames."""
    pooling: Literal["time", "global"] = "time"
    """Average the last maps over time alone, which keeps their frequency, or over both axes."""
    side_start: bool = True
    """Start the weights of ASE and MFCCs at their own regression, lest the image drown them."""

    @model_validator(mode="after")
    def _file_is_used(self) -> Self:
        if self.weights_file and not self.pretrained:
            raise ValueError("weights_file has no effect with `pretrained: false`. Remove one")
        return self

    def inputs_used(self, study: Study) -> list[str]:
        return recorded(study, "speech")

    def steps(self, study: Study) -> dict[str, Settings]:
        return {"log_mel": self.log_mel}

    def files(self) -> list[str]:
        return [self.weights_file] if self.weights_file else []


class ResNetAseSettings(ResNetSettings):
    """ResNet18, with age, sex and education beside the image's features."""

    ase: Ase = Ase()
    """The covariates that hold age, sex and education."""

    def inputs_used(self, study: Study) -> list[str]:
        wanted = self.ase.model_dump(exclude_none=True)
        if not wanted:
            raise ValueError("`ase` names no covariate. Name one, or use a model without ASE")
        for role, column in wanted.items():
            if column.casefold() not in map(str.casefold, study.covariates):
                raise ValueError(
                    f"it needs '{column}' among the study's covariates. Add it there, or set "
                    f"ase.{role} to another or to null. {suggest(column, study.covariates)}"
                )
        return super().inputs_used(study)

    def reads_covariates(self, inputs: list[str]) -> bool:
        return True


class ResNetMfccSettings(ResNetSettings):
    """ResNet18, with each window's mean MFCCs beside the image's features."""

    mfccs: int = Field(40, ge=1, le=256)
    """How many MFCCs to use."""

    @model_validator(mode="after")
    def _bands_hold_mfccs(self) -> Self:
        if self.mfccs > self.log_mel.bands:
            raise ValueError(f"{self.mfccs} MFCCs need as many bands. Raise log_mel.bands")
        return self


class ResNetAseMfccSettings(ResNetAseSettings, ResNetMfccSettings):
    """ResNet18 with age, sex, education and MFCCs."""
