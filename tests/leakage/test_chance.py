"""People with strong fingerprints and arbitrary labels give an AUC near 0.5."""

import numpy as np
import pandas as pd
import pytest

import inprocess
from inprocess import prepared
from szfuse.stats.metrics import auc
from toys import every_kind, toy

# Fixed beforehand. One draw's AUC has an SD of up to 0.14, so the margin is three standard errors.
DRAWS = 12
MARGIN = 0.12


def mean_auc(folder, kind, **changes):
    name, study, settings = toy(kind)
    study = prepared(folder / name, study, kind, settings | changes)
    groups = study.samples.groups
    scores = []
    for draw in range(DRAWS):
        labels = (np.random.default_rng(draw).permutation(groups.max() + 1) % 2)[groups]
        study.cohort.outcomes = pd.DataFrame({"label": labels})
        scores.append(auc(labels, study.cross_validate(draw)))
    return np.mean(scores)


@pytest.mark.parametrize("kind", every_kind(slow_if_costly=True))
def test_arbitrary_labels_are_not_predicted(folder, kind):
    assert abs(mean_auc(folder, kind) - 0.5) < MARGIN


@pytest.mark.parametrize(
    "kind, changes",
    [
        ("band_power", {}),
        ("riemann", {}),
        pytest.param("fusion_vit", {"epochs": 10}, marks=pytest.mark.slow),
    ],
)
def test_a_persons_windows_on_both_sides_are_caught(folder, kind, changes, monkeypatch):
    honest = inprocess.task_of

    def leaky(cohort, fit):
        return honest(cohort, fit)._replace(train=np.arange(len(cohort.samples)))

    monkeypatch.setattr(inprocess, "task_of", leaky)
    assert mean_auc(folder, kind, **changes) - 0.5 > MARGIN
