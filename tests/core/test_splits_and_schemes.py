import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from szfuse.config.jobs import Fit
from szfuse.evaluation.cohort import Cohort
from szfuse.evaluation.schemes import task_of
from szfuse.inputs.samples import Inputs
from szfuse.stats.splits import fold_numbers, holdout

seeded = settings(derandomize=True, max_examples=25, deadline=None)


def cohort_of(seed, people=60):
    """People with one to three samples each, at three sites."""
    rng = np.random.default_rng(seed)
    group = np.repeat(np.arange(people), rng.integers(1, 4, people))
    frame = pd.DataFrame({"id": group.astype(str), "group": group, "site": (group % 3).astype(str)})
    outcomes = pd.DataFrame({"label": (rng.random(len(group)) < 0.3).astype(int)})
    return Cohort(Inputs(frame).samples, outcomes, None, None, None, {"folds": 4, "seed": seed})


@seeded
@given(st.integers(0, 999), st.integers(2, 7), st.integers(7, 30), st.integers(7, 30))
def test_folds_are_even_in_each_class(seed, folds, controls, patients):
    labels = np.repeat([0, 1], [controls, patients])
    numbers = fold_numbers(labels, np.arange(len(labels)), folds, seed)
    for chosen in (numbers, numbers[labels == 0], numbers[labels == 1]):
        assert np.ptp(np.bincount(chosen, minlength=folds)) <= 1


def test_seeds_give_unrelated_folds():
    labels = np.arange(400) % 2
    one, other = (fold_numbers(labels, np.arange(400), 5, seed) for seed in (0, 1))
    assert 0.12 < np.mean(one == other) < 0.28


def test_the_holdout_of_86_people_is_the_mri_papers():
    labels = np.repeat([0, 1], [46, 40])
    assert np.bincount(labels[holdout(labels, np.arange(86), 0.2, 0)[1]]).tolist() == [10, 8]


@seeded
@given(
    st.integers(0, 999),
    st.sampled_from(["cv", "holdout", "site", "permutation", "learning_50", "only_x"]),
)
def test_no_scheme_puts_a_person_on_both_sides(seed, scheme):
    cohort = cohort_of(seed)
    task = task_of(cohort, Fit(scheme=scheme, repeat=1, fold=2))
    groups = cohort.samples.groups
    assert len(task.train) and len(task.test)
    assert not set(groups[task.train]) & set(groups[task.test])


@seeded
@given(st.integers(0, 999))
def test_a_permutation_moves_whole_histories_within_a_site(seed):
    cohort = cohort_of(seed, people=200)
    tasks = [task_of(cohort, Fit(scheme="permutation", repeat=3, fold=fold)) for fold in (0, 1)]

    def histories(labels):
        frame = cohort.samples.frame.assign(label=labels)
        return sorted(frame.groupby(["site", "id"])["label"].agg(tuple).droplevel("id").items())

    assert (tasks[0].labels == tasks[1].labels).all()
    assert (tasks[0].labels != cohort.labels).any()
    assert histories(tasks[0].labels) == histories(cohort.labels)
    assert (tasks[1].test == task_of(cohort, Fit(scheme="cv", fold=1)).test).all()
