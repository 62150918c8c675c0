"""From a study's `models` to recipes, and to the fits that each needs."""

from itertools import product
from typing import NamedTuple

from szfuse.config.base import Settings, suggest
from szfuse.config.jobs import Fit, Recipe
from szfuse.config.model import ModelSettings
from szfuse.config.params import validated
from szfuse.config.study import Study
from szfuse.errors import Problems, UserError
from szfuse.models.registry import MODELS, settings_class
from szfuse.planning.survey import Survey

LEARNING_CURVE = (25, 50, 75)


class Choice(NamedTuple):
    """A model that a study asks for."""

    kind: str
    settings: ModelSettings
    variants: dict[str, ModelSettings]
    steps: dict[str, Settings]

    def recipe(self, found: Survey, variant: str | None = None) -> Recipe:
        settings = self.variants[variant] if variant else self.settings
        inputs = tuple(settings.inputs_used(found.study))
        own = [name for name in inputs if name != "covariates"]
        tasks = found.tasks(own[0]) if len(own) == 1 and settings.FUSES_TASKS else ()
        values = settings.model_dump(mode="json")
        return Recipe(
            kind=self.kind, settings=values, inputs=inputs, tasks=tasks if len(tasks) > 1 else ()
        )


def choose_models(name: str, study: Study, problems: Problems) -> dict[str, Choice]:
    place = f"studies.{name}.models"
    if not study.models:
        problems.add(f"params.yaml, {place}: name at least one model, such as `auto: {{}}`.")
    for model in study.evaluation.scrutinise or ():
        if model not in study.models:
            problems.add(
                f"params.yaml, studies.{name}.evaluation.scrutinise: the study has no model "
                f"'{model}'. {suggest(model, study.models)}"
            )
    choices = {}
    for model, values in study.models.items():
        with problems.collected():
            choices[model] = _choose(study, dict(values or {}), model, f"{place}.{model}")
    return choices


def _choose(study: Study, values: dict[str, object], model: str, place: str) -> Choice:
    kind = str(values.pop("kind", model))
    if kind not in MODELS:
        raise UserError(
            f"params.yaml, {place}: there is no model '{kind}'. {suggest(kind, MODELS)} "
            "A name of your own needs a `kind`."
        )
    settings = validated(settings_class(kind), values, place)
    try:
        if not settings.inputs_used(study):
            raise ValueError(
                "the study has no input. Add `eeg`, `speech`, `tables` or `covariates`"
            )
        variants = settings.variants(study) if study.evaluation.variants else {}
        steps: dict[str, Settings] = {}
        for each in (*variants.values(), settings):
            steps |= each.steps(study)
    except ValueError as error:
        raise UserError(f"params.yaml, {place}: {str(error).rstrip('.')}.") from None
    return Choice(kind, settings, variants, steps)


def fits_of(model: str, choice: Choice, found: Survey) -> dict[str, list[Fit]]:
    """The fits in groups that never share a job, so that asking for more leaves the headline's key."""
    evaluation, costly = found.study.evaluation, choice.settings.costly
    chosen = evaluation.scrutinise
    scrutinised = choice.kind == "auto" if chosen is None else model in chosen

    def grid(scheme: str, repeats: int, folds: int = evaluation.folds) -> list[Fit]:
        return [
            Fit(scheme=scheme, repeat=r, fold=f) for r, f in product(range(repeats), range(folds))
        ]

    checks = grid("holdout", evaluation.holdout_seeds, 1)
    for variant in choice.variants:
        checks += grid(variant, 1 if costly else evaluation.repeats)
    if evaluation.leave_site_out and found.sites > 1 and (scrutinised or not costly):
        checks += grid("site", 1, found.sites)
    if evaluation.learning_curve and scrutinised:
        checks += [fit for share in LEARNING_CURVE for fit in grid(f"learning_{share}", 1)]
    permutations = grid("permutation", evaluation.permutations * scrutinised)
    return {
        "folds": [*grid("cv", evaluation.repeats), Fit(scheme="final")],
        "checks": checks,
        "permutations": sorted(permutations, key=lambda fit: fit.fold),
    }
