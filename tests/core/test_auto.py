import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from inprocess import EEG, PEOPLE, SPEECH, prepared
from szfuse.config.auto import AutoSettings
from szfuse.config.jobs import Fit
from szfuse.config.study import Simulation
from szfuse.datasets.simulate import simulate
from szfuse.evaluation.schemes import task_of
from szfuse.inputs.samples import Inputs
from szfuse.models.auto.model import Auto
from szfuse.models.base import Context
from szfuse.stats import left_out_ridge
from szfuse.stats.calibration import calibration_line
from szfuse.stats.metrics import auc


@pytest.mark.parametrize("columns", [4, 60])
def test_left_out_scores_equal_refits_by_scikit_learn(columns, monkeypatch):
    monkeypatch.setattr(left_out_ridge, "PENALTIES", np.array([0.5]))
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.repeat(np.arange(15), rng.integers(1, 4, 15)))
    x, labels = rng.normal(size=(len(groups), columns)), rng.integers(0, 2, len(groups))
    x -= x.mean(axis=0)
    weights, unseen = left_out_ridge.LeftOutRidge(x, groups).fit(labels)
    ridge = Ridge(alpha=0.5 * x.var(axis=0).sum())
    np.testing.assert_allclose(weights, ridge.fit(x, labels).coef_, atol=1e-9)
    for own in (groups == group for group in range(15)):
        refit = ridge.fit(x[~own], labels[~own]).predict(x[own]) - labels[~own].mean()
        np.testing.assert_allclose(unseen[own], refit, atol=1e-9)


def fresh_scores(tables, labels, train, **settings):
    """Fit on the first people, and score the rest."""
    frame = pd.DataFrame({"id": "", "group": range(len(labels)), "site": ""})
    samples = Inputs(frame, {k: pd.DataFrame(v).add_prefix("x") for k, v in tables.items()}).samples
    model = Auto(AutoSettings(**settings), [name for name in tables if name != "covariates"])
    model.fit(samples.take(range(train)), labels[:train], Context())
    return labels[train:], model.predict(samples.take(range(train, len(labels))))


def test_probabilities_are_calibrated_with_a_rare_class_and_a_useless_input():
    rng = np.random.default_rng(0)
    labels = (rng.random(3400) < 0.2).astype(int)
    tables = {
        "a": rng.normal(size=(3400, 10)) + 0.5 * labels[:, None],
        "b": rng.normal(size=(3400, 50)),
    }
    truth, probability = fresh_scores(tables, labels, 400)
    assert auc(truth, probability) > auc(truth, tables["a"][400:].sum(axis=1)) - 0.03
    assert abs(probability.mean() - truth.mean()) < 0.04
    assert 0.75 < calibration_line(truth, probability)[1] < 1.3


def test_a_few_strong_columns_are_found_among_thousands():
    rng = np.random.default_rng(0)
    labels, x = np.arange(500) % 2, rng.normal(size=(500, 3000))
    x[:, :3] += 1.2 * labels[:, None]
    assert auc(*fresh_scores({"a": x}, labels, 100)) > 0.85


def test_removing_a_covariate_removes_its_signal():
    rng = np.random.default_rng(0)
    labels = np.arange(1200) % 2
    age = rng.normal(size=(1200, 1)) + 1.5 * labels[:, None]
    tables = {"a": rng.normal(size=(1200, 8)) + age, "covariates": age}
    assert auc(*fresh_scores(tables, labels, 200)) > 0.8
    assert abs(auc(*fresh_scores(tables, labels, 200, remove_covariates=True)) - 0.5) < 0.06


@pytest.mark.slow
def test_all_inputs_together_beat_each_alone_and_everyone_is_scored(tmp_path):
    raw, rng = tmp_path / "raw", np.random.default_rng(0)
    raw.mkdir()
    simulate(raw, Simulation(people=200, seconds=12), eeg=True, speech=True, tables=True)
    table = pd.read_csv(raw / "sbm.csv")
    no_eeg, no_speech, no_table = rng.permutation(table["participant_id"])[:120].reshape(3, -1)
    table[~table["participant_id"].isin(no_table)].to_csv(raw / "sbm.csv", index=False)
    for pattern in [*(f"eeg/{id}.edf" for id in no_eeg), *(f"speech/{id}_*" for id in no_speech)]:
        for file in raw.glob(pattern):
            file.unlink()
    study = prepared(raw, PEOPLE | EEG | SPEECH | {"tables": {"sbm": {"file": "sbm.csv"}}}, "auto")
    labels, together = study.cohort.labels, study.cross_validate()
    assert len(together) == 200 and np.isfinite(together).all()
    alone = {name: np.empty(200) for name in ("eeg", "speech", "sbm")}
    for fold in range(5):
        task = task_of(study.cohort, Fit(scheme="cv", fold=fold))
        parts = study.fit(task).parts(study.samples.take(task.test))
        for name, scores in alone.items():
            scores[task.test] = parts[name]
    for name, scores in alone.items():
        has = ~np.isnan(scores)
        print(
            name,
            auc(labels[has], scores[has]),
            auc(labels[has], together[has]),
            auc(labels, together),
        )
        assert has.sum() == 160
        assert min(auc(labels, together), auc(labels[has], together[has])) > auc(
            labels[has], scores[has]
        )
