"""The settings of the one trainer. Every network's settings include them."""

from copy import copy
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, model_validator

from szfuse.config.base import Settings
from szfuse.config.model import PresetSettings


class Training(Settings):
    """How a network is trained."""

    epochs: int = Field(20, ge=1, le=10_000)
    """Passes over the training people; in federated training, rounds."""
    batch_size: int = Field(64, ge=2, le=65_536)
    """The most windows or rows in one step."""
    windows_per_epoch: int | None = Field(None, ge=1)
    """How many of a sample's windows each epoch draws afresh. By default, all."""
    optimiser: Literal["adam", "adamw", "sgd"] = "adamw"
    """The update rule."""
    learning_rate: float = Field(1e-3, gt=0, le=10)
    """The step size at its peak."""
    weight_decay: float = Field(0.01, ge=0, le=100)
    """The optimiser's decay of weights. Biases and normalisation layers are spared."""
    momentum: float = Field(0.9, ge=0, lt=1)
    """SGD's momentum, or Adam's first beta."""
    clip_gradient: float | None = Field(None, gt=0)
    """The largest norm of a step's gradient."""
    schedule: Literal["constant", "cosine"] = "cosine"
    """How the learning rate moves after the warm-up."""
    warmup_epochs: float = Field(0, ge=0)
    """Epochs over which the rate rises from its minimum to its peak."""
    cycles: int = Field(1, ge=1, le=1000)
    """Cosine cycles after the warm-up. Each starts at the peak."""
    min_learning_rate: float = Field(0, ge=0)
    """Where the warm-up starts and each cosine cycle ends."""
    average_last: float = Field(0, ge=0, le=1)
    """The share of epochs, at the end, whose weights are averaged."""
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    """`auto` trains large networks in bfloat16 on hardware that has it. Prediction is float32."""

    validation_share: float = Field(0.2, ge=0, le=0.5)
    """The share of training people held out for validation metrics and early stopping."""
    early_stopping: Literal["none", "loss", "auc", "f1"] = "none"
    """The validation metric that picks the epoch to keep."""
    patience: int = Field(10, ge=1)
    """Epochs without a better validation metric before training stops."""
    final_epochs: int = Field(0, ge=0, le=10_000)
    """Further epochs on all training people, with the validation people back among them."""

    focal_gamma: float = Field(0, ge=0, le=10)
    """The focal loss's exponent; 0 gives cross-entropy."""
    class_weight: Literal["none", "balanced"] | Annotated[float, Field(gt=0, lt=1)] = "none"
    """The positive class's weight (alpha), or `balanced` to derive it from the training people."""
    smote: bool = False
    """Add synthetic rows of the rarer class until the classes are level."""
    correct_prior: bool = True
    """Undo the shift that SMOTE and class weights give to probabilities."""
    l2_penalty: float = Field(0, ge=0)
    """The weight of the sum of squared weights in the loss (CNN-Transformer paper, Eq. 18)."""
    alignment_penalty: float = Field(0, ge=0)
    """The weight of the distance between EEG and clinical embeddings (Eq. 26)."""
    contrastive_penalty: float = Field(0, ge=0)
    """The weight of a term that draws a class's embeddings together and the classes apart (Eq. 33)."""
    l1_penalty: float = Field(0, ge=0)
    """The weight of the sum of absolute weights (Eq. 39)."""
    entropy_penalty: float = Field(0, ge=0)
    """The weight of the entropy of predictions, with ambiguous windows masked out (Eq. 42)."""

    noise: float = Field(0, ge=0, le=10)
    """Gaussian noise added in training, as a share of each window's SD."""
    shift: float = Field(0, ge=0, le=0.5)
    """The largest circular shift in time, as a share of the window."""
    time_mask: float = Field(0, ge=0, lt=1)
    """The longest masked stretch of time, as a share of the window."""
    frequency_mask: float = Field(0, ge=0, lt=1)
    """The widest masked band, as a share of an image's rows."""
    mask_probability: float = Field(0.5, ge=0, le=1)
    """The chance that a window gets each mask."""
    rotation: float = Field(0, ge=0, le=180)
    """The largest rotation of an image, in degrees."""
    flip: bool = False
    """Mirror half of the images in time."""
    zoom: float = Field(0, ge=0, lt=1)
    """The largest change in an image's scale, as a share."""

    federated: bool = False
    """Train at each site apart and average the weights each round, by the sites' shares of people."""
    local_epochs: int = Field(1, ge=1, le=1000)
    """In federated training, the epochs that a site runs in one round."""

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if self.early_stopping != "none" and not self.validation_share:
            raise ValueError("early stopping needs people to judge by: raise validation_share")
        if self.min_learning_rate > self.learning_rate:
            raise ValueError("min_learning_rate is above learning_rate: lower it")
        return self


class NetworkSettings(Training, PresetSettings):
    """The base of every network's settings.

    `COMPACT` gives inherited fields other defaults, and keeps their bounds and descriptions.
    """

    COMPACT: ClassVar[dict[str, Any]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for name, default in vars(cls).get("COMPACT", {}).items():
            cls.model_fields[name] = field = copy(cls.model_fields[name])
            field.default = default
