"""From a recipe to an unfitted model."""

from __future__ import annotations

from functools import partial

from szfuse.config.jobs import Recipe
from szfuse.config.lookup import lookup
from szfuse.models.base import AnyModel
from szfuse.models.registry import model_reference, settings_class

TASK_FUSION = "szfuse.models.task_fusion:TaskFusion"


def build(recipe: Recipe) -> AnyModel:
    settings = settings_class(recipe.kind).model_validate(recipe.settings)
    make = partial(lookup(model_reference(recipe.kind)), settings, recipe.inputs)
    if recipe.tasks:
        return lookup(TASK_FUSION)(settings, recipe.inputs, make, recipe.tasks)
    return make()


def references(recipe: Recipe) -> list[str]:
    """The code that `build` looks up for this recipe, which its key must cover."""
    return [model_reference(recipe.kind), *([TASK_FUSION] if recipe.tasks else [])]
