"""Whether p-values, intervals and flags are wrong as often as they say, on simulated studies."""

import numpy as np
import pandas as pd
import pytest
from invented_results import invent_cohort

from szfuse.config.jobs import Fit, Recipe
from szfuse.evaluation.cohort import Cohort
from szfuse.evaluation.fitting import fit_task, score
from szfuse.evaluation.predictions import prediction_table
from szfuse.evaluation.results import Results
from szfuse.evaluation.schemes import task_of
from szfuse.explain.controls import analyse
from szfuse.inputs.samples import Inputs
from szfuse.models.base import Context
from szfuse.report.scores import Scores
from szfuse.report.tables import performance
from szfuse.stats.metrics import auc

pytestmark = pytest.mark.slow

STUDIES, PEOPLE, FOLDS, PERMUTATIONS = 200, 80, 5, 19
LOGISTIC = Recipe(kind="logistic", settings={}, inputs=("x",))


def draw(random, people, features, shift):
    """The classes' means differ by `shift` in each of five features."""
    labels = np.arange(people) % 2
    x = random.normal(size=(people, features))
    x[:, :5] += shift * labels[:, None]
    frame = pd.DataFrame({"id": np.arange(people).astype(str), "group": np.arange(people)})
    return Inputs(frame.assign(site=""), {"x": pd.DataFrame(x).rename(columns=str)}).samples, labels


def evaluate(samples, labels, seed, permutations=0):
    """The scores of `logistic`, by the pipeline's own fits, and its fold models."""
    facts = {"seed": seed, "folds": FOLDS}
    cohort = Cohort(samples, pd.DataFrame({"label": labels}), None, None, None, facts)
    fits = [Fit(scheme="cv", fold=fold) for fold in range(FOLDS)]
    fits += [
        Fit(scheme="permutation", repeat=r, fold=f) for r, f in np.ndindex(permutations, FOLDS)
    ]
    scored, models = [], []
    for fit in fits:
        task = task_of(cohort, fit)
        models.append(fit_task(LOGISTIC, samples, task, Context(seed)))
        scored += score(models[-1], samples, task, fit)
    results = Results("simulated", invent_cohort(4).study, None, cohort, {"m": LOGISTIC}, {})
    results.predictions = prediction_table("m", samples, scored)
    return Scores(results), models[:FOLDS]


def test_the_permutation_test_rejects_one_null_study_in_twenty():
    rejected = 0
    for seed in range(STUDIES):
        scores, _ = evaluate(*draw(np.random.default_rng(seed), PEOPLE, 5, 0), seed, PERMUTATIONS)
        rejected += next(performance.permutation(scores))["p"] <= 0.05
    print(f"\nrejected in {rejected} of {STUDIES} simulated studies with no signal")
    assert 4 <= rejected <= 16


@pytest.mark.parametrize(("features", "least"), [(5, 0.88), (400, 0.8)])
def test_the_interval_covers_the_fold_models_auc_on_fresh_people(features, least):
    fresh, truth = draw(np.random.default_rng(STUDIES), 2000, features, 0.6)
    covered, areas = [], []
    for seed in range(STUDIES):
        scores, models = evaluate(*draw(np.random.default_rng(seed), PEOPLE, features, 0.6), seed)
        found = next(performance.metrics(scores))
        areas.append(np.mean([auc(truth, model.predict(fresh)) for model in models]))
        covered.append(found["auc_low"] <= areas[-1] <= found["auc_high"])
    print(f"\n{features} features: covered {np.mean(covered):.1%}, true AUC {np.mean(areas):.2f}")
    assert np.mean(covered) >= least


def flags(results):
    return [e.name for e in analyse(results) if getattr(e, "warning", False)]


@pytest.mark.parametrize("people", [40, 100])
def test_few_clean_studies_are_flagged(people):
    flagged = sum(bool(flags(invent_cohort(people, seed))) for seed in range(STUDIES))
    print(f"\n{flagged} of {STUDIES} clean simulated studies of {people} people were flagged")
    assert flagged <= 0.04 * STUDIES


@pytest.mark.parametrize(
    ("confound", "control"),
    [
        ("site", "site"),
        ("age", "covariates"),
        ("bandwidth", "recording_properties"),
        ("missingness", "missingness"),
    ],
)
def test_a_confound_is_nearly_always_found_in_forty_people(confound, control):
    found = sum(f"control_{control}" in flags(invent_cohort(40, s, confound)) for s in range(50))
    print(f"\n{confound}: found in {found} of 50 simulated studies")
    assert found >= 40
