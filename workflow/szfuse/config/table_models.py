"""The settings of the models that learn from a row of features for each sample."""

from itertools import product
from math import prod
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, field_validator, model_validator

from szfuse.config.base import Settings, suggest
from szfuse.config.model import ModelSettings
from szfuse.config.training import NetworkSettings
lazy from szfuse.config.study import Study

MAX_CANDIDATES = 200
Width = Annotated[int, Field(ge=1, le=4096)]


class ChosenInputs(ModelSettings):
    """Which of a study's inputs a model sees."""

    inputs: tuple[str, ...] | None = Field(None, min_length=1)
    """Tables' names, `eeg`, `speech` or `covariates`. By default, all but the covariates."""
    remove_covariates: bool = False
    """Subtract from each feature what the covariates explain among the training people."""

    @field_validator("inputs", "columns", mode="before", check_fields=False)
    @classmethod
    def _one_or_several_names(cls, names: Any) -> Any:
        return [names] if isinstance(names, str) else names

    def inputs_used(self, study: Study) -> list[str]:
        offered = list(dict.fromkeys([*study.inputs, *["covariates"] * bool(study.covariates)]))
        if not offered:
            raise ValueError("it has nothing to learn from. Add tables, recordings or covariates")
        if self.remove_covariates and not study.covariates:
            raise ValueError("remove_covariates needs the study's `covariates`. Name some")
        for name in self.inputs or ():
            if name not in offered:
                raise ValueError(f"the study has no input '{name}'. {suggest(name, offered)}")
        return sorted(set(self.inputs or self._default_inputs(study)))

    def _default_inputs(self, study: Study) -> list[str]:
        return study.inputs

    def steps(self, study: Study) -> dict[str, Settings]:
        used = self.inputs_used(study)
        recordings = {"eeg": study.eeg, "speech": study.speech}.items()
        return {f"{key}_features": got.features for key, got in recordings if got and key in used}


class TableInputs(ChosenInputs):
    """Which features a model sees, and how they are prepared from the training people."""

    columns: tuple[str, ...] | None = Field(None, min_length=1)
    """Headings, or patterns such as `*_power_*`, of the features to use. By default, all."""
    select: int | None = Field(100, ge=1)
    """How many features to keep, by ANOVA on the training people; `null` keeps all."""
    balance_inputs: bool = False
    """Keep the same share of each input's features, and give each input the same total variance."""

    def variants(self, study: Study) -> dict[str, ModelSettings]:
        used = self.inputs_used(study)
        alone = {f"only_{name}": self.model_copy(update={"inputs": (name,)}) for name in used}
        # Chosen columns may all lie in one input, and leave the others with none.
        return {**alone} if len(used) > 1 and not self.columns else {}


class TableSettings(TableInputs):
    """The base of the classical models' settings."""

    tune: dict[str, tuple[Any, ...]] = Field(default_factory=dict)
    """Settings with several values each, such as `{select: [30, 100]}`. Inner folds pick the best."""

    @model_validator(mode="after")
    def _candidates_are_valid(self) -> Self:
        fixed = {"tune", "inputs", *ModelSettings.model_fields}
        tunable = [name for name in type(self).model_fields if name not in fixed]
        for name in self.tune:
            if name not in tunable:
                raise ValueError(f"'{name}' cannot be tuned. {suggest(name, tunable)}")
        if not 0 < prod(map(len, self.tune.values())) <= MAX_CANDIDATES:
            raise ValueError(f"tune must give from 1 to {MAX_CANDIDATES} combinations")
        self.candidates()
        return self

    def inputs_used(self, study: Study) -> list[str]:
        for candidate in self.candidates() if self.tune else ():
            candidate.inputs_used(study)
        return super().inputs_used(study)

    def candidates(self) -> list[Self]:
        """These settings with each combination of the `tune` values."""
        if not self.tune:
            return [self]
        grid = [
            dict(zip(self.tune, values, strict=True)) for values in product(*self.tune.values())
        ]
        return [self.model_validate(self.model_dump() | {"tune": {}} | some) for some in grid]


class LogisticSettings(TableSettings):
    """Logistic regression with a ridge penalty."""

    c: float | None = Field(None, gt=0, le=1e6)
    """The inverse of the penalty, as in scikit-learn. By default, 4 over the number of features."""


class SvmSettings(TableSettings):
    """A support vector machine with balanced classes, calibrated on inner folds."""

    kernel: Literal["rbf", "linear"] = "rbf"
    """The shape of the boundary."""
    c: float = Field(1, gt=0, le=1e4)
    """The cost of a training error."""
    gamma: float = Field(1, gt=0, le=1e4)
    """The RBF kernel's gamma, times the number of features."""


class KnnSettings(TableSettings):
    """A vote of the nearest training samples."""

    neighbours: int | None = Field(None, ge=1)
    """How many vote. By default the root of the training samples, or more if a class is rare."""


class RandomForestSettings(TableSettings):
    """A random forest."""

    trees: int = Field(200, ge=1, le=10_000)
    """How many trees vote."""
    max_depth: int | None = Field(None, ge=1)
    """The most splits from root to leaf."""
    min_leaf: int = Field(2, ge=1)
    """The fewest training samples in a leaf."""


class GradientBoostingSettings(TableSettings):
    """Shallow trees, each fitted to the errors of those before it."""

    trees: int = Field(100, ge=1, le=10_000)
    """How many trees are added up."""
    learning_rate: float = Field(0.05, gt=0, le=1)
    """The weight of each tree."""
    max_depth: int = Field(3, ge=1, le=30)
    """The most splits from root to leaf."""
    min_leaf: int | None = Field(None, ge=1)
    """The fewest training samples in a leaf. By default, a tenth of them, and at most 20."""


class MlpSettings(TableSettings):
    """A small fully connected network: the MRI paper's ANN."""

    hidden: tuple[Width, ...] = Field((64,), min_length=1, max_length=8)
    """The width of each hidden layer."""
    penalty: float = Field(5, ge=0)
    """The weight of the squared weights against the summed loss."""
    iterations: int = Field(100, ge=1, le=10_000)
    """The most L-BFGS steps."""


class MsRnnSettings(TableInputs, NetworkSettings):
    """The MRI paper's multiscale convolutional network with attention over its scales."""

    COMPACT: ClassVar[dict[str, Any]] = {
        "balance_inputs": True,
        "epochs": 40,
        "batch_size": 32,
        "optimiser": "sgd",
        "learning_rate": 3e-3,
        "clip_gradient": 20,
        "average_last": 0.5,
        "noise": 1.65,
        "validation_share": 0,
    }
    PAPER: ClassVar[dict[str, Any]] = {
        "balance_inputs": False,
        "align_signs": False,
        "image_size": 64,
        "filters": (32, 32, 64),
        "plain_start": False,
        "suit_size": False,
        "epochs": 30,
        "batch_size": 16,
        "optimiser": "adam",
        "learning_rate": 1e-3,
        "weight_decay": 0,
        "schedule": "constant",
        "clip_gradient": None,
        "average_last": 0,
        "noise": 0,
    }

    align_signs: bool = True
    """Flip features so that each is higher in the positive training people, and pooling adds up."""
    image_size: int | None = Field(None, ge=4, le=256)
    """The side to which the square of features is enlarged. By default, twice its own."""
    filters: tuple[Width, ...] = Field((4, 4, 8), min_length=1, max_length=8)
    """The filters of each convolution in a branch."""
    kernel: Literal[1, 3, 5, 7] = 3
    """The side of the convolutions' kernels."""
    plain_start: bool = True
    """Start with convolutions that pass each feature through and a head at zero, not at random."""
    suit_size: bool = True
    """Scale `noise` by the root of features over samples, and the rate by 100 over the features."""

    def _default_inputs(self, study: Study) -> list[str]:
        if not study.table_names:
            raise ValueError("it learns from tables. Add `tables` to the study, or set `inputs`")
        return study.table_names

    @property
    def fits_per_job(self) -> int:
        return 25 if self.preset == "compact" else 1
