"""The one evaluation loop. A fold, a permutation and the final model are all `fit_task`."""

from pathlib import Path

import numpy as np

from szfuse.config.jobs import Fit, FitJob, Recipe
from szfuse.errors import UserError
from szfuse.evaluation.cohort import Cohort, load_cohort
from szfuse.evaluation.predictions import Scored, prediction_table
from szfuse.evaluation.schemes import Task, task_of
from szfuse.inputs.samples import Samples
from szfuse.models.base import AnyModel, Context
from szfuse.models.build import build
from szfuse.models.folder import save_model
from szfuse.models.novelty import describe_training
from szfuse.store.atomic import remove
from szfuse.store.keys import key_of, seed_of
from szfuse.store.text import write_json


def fit_task(recipe: Recipe, samples: Samples, task: Task, context: Context) -> AnyModel | None:
    """Fit on the training samples that have the model's inputs, if they hold both classes."""
    train = task.train[samples.has(*recipe.inputs)[task.train]]
    if len(np.unique(task.labels[train])) < 2:
        return None
    model = build(recipe)
    model.fit(samples.take(train), task.labels[train], context)
    return model


def run_fits(job: FitJob, folder: Path) -> None:
    cohort = load_cohort(Path(job.cohort), job.shelves)
    scored, log = [], []
    for fit in job.fits:
        recipe = job.variants.get(fit.scheme, job.recipe)
        task = task_of(cohort, fit)
        if fit.scheme != "final" and not len(task.test):
            continue
        model = fit_task(recipe, cohort.samples, task, _context(job, cohort, fit))
        if model is None:
            if fit.scheme in ("cv", "final"):
                raise UserError(
                    f"Too few people have the inputs of '{job.model}' ({', '.join(recipe.inputs)}): "
                    "a fold has only one class to train on. Add people, or remove the model."
                )
            continue
        scored += score(model, cohort.samples, task, fit)
        if fit.scheme != "permutation":
            entry = {"model": job.model, **fit.model_dump()}
            log.append(entry | {"history": model.history, "learned": model.learned})
        if fit.scheme == "final":
            save_final(model, recipe, cohort, folder / "final")
        elif fit.scheme == "cv" and fit.repeat == 0 and job.keeps_folds:
            save_model(model, recipe, folder / f"fold-{fit.fold}")
    prediction_table(job.model, cohort.samples, scored).to_parquet(folder / "predictions.parquet")
    write_json(folder / "log.json", log, indent=None)
    remove(Path(job.resume))


def score(model: AnyModel, samples: Samples, task: Task, fit: Fit) -> list[Scored]:
    """The model's probabilities for the test samples that have its inputs, and under `cv` its parts'."""
    test = task.test[samples.has(*model.inputs)[task.test]]
    if not len(test):
        return []
    tested = samples.take(test)
    outputs: dict[str | None, np.ndarray] = {None: model.predict(tested)}
    if not np.isfinite(outputs[None]).all():
        raise UserError(
            "A model gave probabilities that are not numbers, so its training diverged. "
            "Lower its learning rate, or look for extreme values in its inputs."
        )
    if fit.scheme == "cv":
        outputs.update(model.parts(tested).items())
    return [
        Scored(fit, part, test, task.labels[test], values, model.threshold)
        for part, values in outputs.items()
    ]


def _context(job: FitJob, cohort: Cohort, fit: Fit) -> Context:
    seed = seed_of(cohort.facts["seed"], fit.repeat, fit.fold)
    name = f"{job.model} {fit.scheme} {fit.repeat}.{fit.fold}"
    return Context(seed, Path(job.resume, key_of(fit)), name)


def save_final(model: AnyModel, recipe: Recipe, cohort: Cohort, folder: Path) -> None:
    """With all that is needed to treat new people as the study treated its own."""
    samples = cohort.samples.take(cohort.samples.has(*recipe.inputs))
    save_model(
        model,
        recipe,
        folder,
        study=cohort.facts["study"],
        classes=cohort.facts["classes"],
        layouts=samples.inputs.layouts,
        steps={name: shelf.settings for name, shelf in samples.inputs.shelves.items()},
        training=describe_training(samples, recipe.inputs),
        people=sorted(map(key_of, cohort.samples.frame["id"].unique())),
        fingerprints=sorted(cohort.recordings["fingerprint"].dropna().unique()),
    )
