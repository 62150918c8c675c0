"""From a recipe to an unfitted model."""

from functools import partial

from szfuse.config.jobs import Recipe
from szfuse.config.lookup import lookup
from szfuse.models.base import AnyModel
from szfuse.models.registry import TASK_FUSION, model_reference, settings_class


def build(recipe: Recipe) -> AnyModel:
    settings = settings_class(recipe.kind).model_validate(recipe.settings)
    make = partial(lookup(model_reference(recipe.kind)), settings, recipe.inputs)
    if recipe.tasks:
        return lookup(TASK_FUSION)(settings, recipe.inputs, make, recipe.tasks)
    return make()
