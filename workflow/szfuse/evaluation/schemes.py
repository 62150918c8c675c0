"""Which samples each fit trains and tests on, and with which labels."""

from typing import NamedTuple

import numpy as np

from szfuse.config.jobs import Fit
from szfuse.evaluation.cohort import Cohort
from szfuse.stats.splits import Split, fold_numbers, folds_of, holdout
from szfuse.store.keys import seed_of

HOLDOUT_SHARE = 0.2


class Task(NamedTuple):
    train: np.ndarray
    test: np.ndarray
    labels: np.ndarray
    """For the whole cohort."""


def cv_numbers(cohort: Cohort, repeat: int) -> np.ndarray:
    """Each sample's fold, balanced by class and site."""
    samples, seed = cohort.samples, (cohort.facts["seed"], repeat)
    return fold_numbers(cohort.labels, samples.groups, cohort.facts["folds"], seed, samples.sites)


def cv_folds(cohort: Cohort, repeat: int) -> list[Split]:
    return folds_of(cv_numbers(cohort, repeat))


def task_of(cohort: Cohort, fit: Fit) -> Task:
    """A model's variants, whatever their names, use the folds of `cv`."""
    labels, groups, sites = cohort.labels, cohort.samples.groups, cohort.samples.sites
    seed = seed_of(cohort.facts["seed"], fit)
    if fit.scheme == "final":
        return Task(np.arange(len(labels)), np.arange(0), labels)
    if fit.scheme == "holdout":
        return Task(*holdout(labels, groups, HOLDOUT_SHARE, seed), labels)
    if fit.scheme == "site":
        test = np.flatnonzero(np.unique(sites, return_inverse=True)[1] == fit.fold)
        return Task(np.flatnonzero(~np.isin(groups, groups[test])), test, labels)
    numbers = cv_numbers(cohort, 0 if fit.scheme == "permutation" else fit.repeat)
    train, test = np.flatnonzero(numbers != fit.fold), np.flatnonzero(numbers == fit.fold)
    if fit.scheme == "permutation":
        strata = np.unique(sites, return_inverse=True)[1] * (numbers.max() + 1) + numbers
        labels = permuted(
            labels, groups, strata, seed_of(cohort.facts["seed"], "permutation", fit.repeat)
        )
    elif fit.scheme.startswith("learning_"):
        left_out = 1 - int(fit.scheme.removeprefix("learning_")) / 100
        train = train[holdout(labels[train], groups[train], left_out, seed)[0]]
    return Task(train, test, labels)


def permuted(labels: np.ndarray, groups: np.ndarray, strata: np.ndarray, seed: int) -> np.ndarray:
    """Move labels, or whole histories, between groups of one size and stratum.

    With the site and the fold as strata, permuted folds are as balanced as the real ones.
    Otherwise their pooled scores would be lower, and p too small.
    """
    _, first, member, sizes = np.unique(
        groups, return_index=True, return_inverse=True, return_counts=True
    )
    chance = np.random.default_rng(seed).random(len(first))
    places = np.lexsort([member, sizes[member], strata[first][member]])
    donors = np.lexsort([chance[member], sizes[member], strata[first][member]])
    result = np.empty_like(labels)
    result[places] = labels[donors]
    return result
