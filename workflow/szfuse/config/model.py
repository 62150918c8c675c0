"""What the planner asks of every model's settings."""

from typing import Any, ClassVar, Literal

from pydantic import model_validator

from szfuse.config.base import Settings
lazy from szfuse.config.study import Study


class ModelSettings(Settings):
    """The settings of a model that has none of its own, and the base of all others."""

    FUSES_TASKS: ClassVar[bool] = True
    """Whether recordings with several tasks get this model wrapped in task fusion."""

    per_task: bool = True
    """With several tasks, fit one model for each, not one that they share."""
    task_weights: Literal["learned", "equal"] = "learned"
    """With several tasks, how their probabilities are averaged: `learned` on inner people, or `equal`."""

    def inputs_used(self, study: Study) -> list[str]:
        """The inputs that the model reads: `eeg`, `speech`, `covariates` or tables' names.

        A sample that has none of them is neither fitted on nor scored. Raise `ValueError`, with
        the remedy, if the study lacks what the model needs.
        """
        return study.inputs

    def steps(self, study: Study) -> dict[str, Settings]:
        """The per-recording steps that the model reads, each with its settings."""
        return {}

    def variants(self, study: Study) -> dict[str, ModelSettings]:
        """Ablations to fit on the same folds. Each name becomes a `scheme` in the predictions."""
        return {}

    def reads_covariates(self, inputs: list[str]) -> bool:
        """Whether new people need the study's covariates."""
        return "covariates" in inputs or bool(getattr(self, "remove_covariates", False))

    def files(self) -> list[str]:
        """Files or folders outside the raw data, such as weights, whose content shapes the fit."""
        return []

    @property
    def costly(self) -> bool:
        """Whether a fit takes seconds or more. A costly model's variants get one repeat."""
        return False

    @property
    def fits_per_job(self) -> int:
        """How many fits share a process. Starting one costs 2 s, or 5 s with torch."""
        return 1 if self.costly else 250


class PresetSettings(ModelSettings):
    """Settings with two sets of defaults: the fields' own, and `PAPER` laid over them."""

    PAPER: ClassVar[dict[str, Any]] = {}

    preset: Literal["compact", "paper"] = "compact"
    """`compact` suits a laptop's CPU; `paper` has the published sizes. Other keys override either."""
    per_task: bool = False
    """With several tasks, fit one model for each, not one that they share."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, values: Any) -> Any:
        """Nested groups merge key by key, so that one override keeps the rest of a group's defaults."""
        if not isinstance(values, dict):
            return values
        groups = {
            name: field.default.model_dump()
            for name, field in cls.model_fields.items()
            if isinstance(field.default, Settings)
        }
        if values.get("preset") == "paper":
            groups = _merged(groups, cls.PAPER)
        return _merged(groups, values)

    @property
    def costly(self) -> bool:
        return True


def recorded(study: Study, modality: Literal["eeg", "speech"]) -> list[str]:
    """The inputs of a model that reads one kind of recording."""
    if modality not in study.recordings:
        raise ValueError(
            f"this model reads {modality} files. Add `{modality}: {{files: ...}}` to the study"
        )
    return [modality]


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = _merged(base[key], value) if both else value
    return result
