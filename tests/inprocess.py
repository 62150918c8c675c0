"""The pipeline's road without Snakemake, for tests of models and analyses."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from szfuse.config.jobs import Fit
from szfuse.config.params import validated
from szfuse.config.study import Study
from szfuse.datasets.simulated_folder import ensure_simulated
from szfuse.errors import Problems
from szfuse.evaluation.fitting import fit_task
from szfuse.evaluation.schemes import task_of
from szfuse.features.registry import study_steps
from szfuse.models.base import Context
from szfuse.planning.recipes import choose_models
from szfuse.planning.survey import survey
from szfuse.scoring.prepare import prepare
from szfuse.store.memo import Memo

PEOPLE = {
    "participants": {"file": "participants.tsv", "id": "participant_id"},
    "target": {"column": "group", "positive": "schizophrenia"},
}
EEG = {"eeg": {"files": "eeg/{id}.edf"}}
SPEECH = {"speech": {"files": "speech/{id}_{task}.wav"}}
TABLES = {"tables": {"fnc": {"file": "fnc.csv", "connectivity": True}, "sbm": {"file": "sbm.csv"}}}
VISITS = {
    "participants": {"file": "participants.csv", "id": "id"},
    "target": {"relapses": "relapses.csv", "within_days": 90, "followed_until": "last_seen"},
    "visits": {"file": "visits.csv"},
    "journals": {"file": "journals.csv", "sentiment": "sentiment"},
}


@dataclass
class Prepared:
    """A study's cohort, with the recipe of its one model."""

    cohort: object
    recipe: object

    @property
    def samples(self):
        return self.cohort.samples

    def fit(self, task, seed=0):
        return fit_task(self.recipe, self.samples, task, Context(seed))

    def cross_validate(self, repeat=0):
        """Each sample's probability from the fold that left it out; NaN if it lacks the inputs."""
        scores = np.full(len(self.samples), np.nan)
        for fold in range(self.cohort.facts["folds"]):
            task = task_of(self.cohort, Fit(scheme="cv", repeat=repeat, fold=fold))
            test = task.test[self.samples.has(*self.recipe.inputs)[task.test]]
            scores[test] = self.fit(task, seed=fold).predict(self.samples.take(test))
        return scores


def prepared(raw: Path, study: dict, kind="logistic", settings=None, work=None):
    """`study` is a study of params.yaml without `models`. Artefacts are kept beside `raw`, and reused."""
    study = validated(Study, study | {"models": {kind: settings or {}}}, "studies.test")
    problems, memo = Problems(), Memo()
    choices = choose_models("test", study, problems)
    ensure_simulated(study, raw, memo)
    found = survey(study, raw, memo, problems)
    problems.stop_if_any()
    steps = study_steps(study) | choices[kind].steps
    cohort = prepare(found, steps, work or raw.with_name(f"{raw.name}-work"), memo)
    return Prepared(cohort, choices[kind].recipe(found))
