"""Preprocessing and the table models, against scikit-learn and against planted signal."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from table_cohorts import CLASSICAL, fitted, new_model, out_of_fold, planted, samples_of

from szfuse.config.study import Study
from szfuse.config.table_models import LogisticSettings, MsRnnSettings
from szfuse.errors import UserError
from szfuse.models.table_features import TableFeatures

KINDS = [*CLASSICAL, "msrnn"]
QUICK = {"random_forest": {"trees": 25}, "gradient_boosting": {"trees": 30}, "msrnn": {"epochs": 5}}


@pytest.mark.parametrize("select", [10, 150])
def test_logistic_equals_scikit_learns_pipeline(select):
    x, labels = planted(80, 200, [3, 4], 1)
    samples, train = samples_of(t=x), np.arange(60)
    model = fitted("logistic", samples.take(train), labels[train], select=select, c=0.5)
    oracle = make_pipeline(
        StandardScaler(), SelectKBest(k=select), LogisticRegression(C=0.5, tol=1e-10)
    )
    oracle.fit(x[train], labels[train])
    np.testing.assert_allclose(model.predict(samples), oracle.predict_proba(x)[:, 1], atol=1e-5)
    columns = [int(feature.column) for feature in model.features.features]
    np.testing.assert_allclose(model.features.scores, oracle[1].scores_[columns])


def test_knn_votes_as_scikit_learns():
    x, labels = planted(60, 5, [0], 1)
    model = fitted("knn", samples_of(t=x[:40]), labels[:40], neighbours=5)
    oracle = make_pipeline(StandardScaler(), KNeighborsClassifier(5)).fit(x[:40], labels[:40])
    votes = model.predict(samples_of(t=x[40:])) * 6 - labels[:40].mean()
    np.testing.assert_allclose(votes, 5 * oracle.predict_proba(x[40:])[:, 1], atol=1e-9)


def test_a_column_that_is_empty_in_training_keeps_its_name():
    table = {
        "a": [np.nan] * 4 + [7],
        "b": [1.0, 3, 1, 3, 5],
        "c": [None] * 4 + ["x"],
        "d": [0.1] * 4 + [9],
    }
    samples, features = samples_of(t=table), TableFeatures(["t"])
    features.fit(samples.take([0, 1, 2, 3]))
    row = dict(zip(features.names, features.transform(samples.take([4]))[0], strict=True))
    assert row == {"t: a": 0, "t: b": 3, "t: c": 0, "t: d": 0}


def test_text_becomes_indicators_of_the_values_that_people_share():
    features = TableFeatures(["t"])
    features.fit(samples_of(t={"drug": ["None", "none", "lithium", "lithium", "my own", None]}))
    assert [feature.level for feature in features.features] == ["lithium", "none"]
    known, unseen, missing = features.transform(samples_of(t={"drug": ["Lithium", "new", None]}))
    assert known[0] > 0 > known[1] and (unseen < 0).all() and (missing == 0).all()


def test_a_new_table_without_a_needed_column_gets_a_message():
    features = TableFeatures(["t"])
    features.fit(samples_of(t={"a": [1.0, 2], "b": [1.0, 2]}))
    with pytest.raises(UserError, match="column 'b' of 't'"):
        features.transform(samples_of(t={"a": [1.0]}))


def test_columns_are_chosen_by_pattern():
    samples = samples_of(t={"a_power_1": [1.0, 2], "b": [1.0, 2]})
    features = TableFeatures(["t"], columns=["*_power_*"])
    features.fit(samples)
    assert features.names == ["t: a_power_1"]
    with pytest.raises(UserError, match="no column 'c'"):
        TableFeatures(["t"], columns=["c"]).fit(samples)


def test_balanced_inputs_keep_the_same_share_and_variance():
    x, labels = planted(50, 440, [], 0)
    features = TableFeatures(["big", "small"], 110, balance_inputs=True)
    matrix = features.fit(samples_of(big=x[:, :400], small=x[:, 400:]), labels)
    small = np.array([feature.input == "small" for feature in features.features])
    assert (len(small), small.sum()) == (110, 10)
    assert matrix[:, small].var(0).sum() == pytest.approx(matrix[:, ~small].var(0).sum())


def test_covariates_are_removed_by_the_training_peoples_regression(tmp_path):
    age, labels = planted(200, 1, [0], 2)
    x = age + np.random.default_rng(1).normal(size=(200, 4))
    samples, train = samples_of(t=x, covariates=age), np.arange(100)
    features = TableFeatures(["t"], remove_covariates=True)
    features.fit(samples.take(train))
    features.save(tmp_path / "features.json")
    residuals = x - LinearRegression().fit(age[train], x[train]).predict(age)
    ours = TableFeatures(["t"]).load(tmp_path / "features.json").transform(samples)
    np.testing.assert_allclose(ours, residuals / residuals[train].std(0), atol=1e-9)
    assert roc_auc_score(labels, out_of_fold("logistic", samples, labels)) > 0.85
    assert (
        roc_auc_score(labels, out_of_fold("logistic", samples, labels, remove_covariates=True))
        < 0.6
    )


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_learns_and_survives_saving_and_reordering(kind, tmp_path):
    x, labels = planted(80, 20, [1, 12], 2)
    x[::7, 3] = np.nan
    first = pd.DataFrame(x[:, :10]).assign(sex=["f", "m", "m", None] * 20)
    samples, reordered = (
        samples_of(a=first, b=x[:, 10:]),
        samples_of(b=x[:, 10:], a=first.iloc[:, ::-1]),
    )
    train, settings = (
        np.arange(50),
        {"select": 9} | ({"trees": 25} if "trees" in QUICK.get(kind, {}) else {}),
    )
    model = fitted(kind, samples.take(train), labels[train], **settings)
    probability = model.predict(samples)
    assert roc_auc_score(labels[50:], probability[50:]) > 0.8
    again = fitted(kind, reordered.take(train), labels[train], **settings)
    np.testing.assert_array_equal(again.predict(reordered), probability)
    model.save(tmp_path)
    loaded = new_model(kind, model.inputs, **settings)
    loaded.load(tmp_path)
    np.testing.assert_allclose(loaded.predict(reordered), probability, atol=1e-12)


@pytest.mark.parametrize("kind", CLASSICAL)
def test_a_rare_class_gets_sensible_probabilities_and_is_still_detected(kind):
    x, labels = planted(1400, 6, [0, 1], 1.5, prevalence=0.06)
    model = fitted(kind, samples_of(t=x[:400]), labels[:400], **QUICK.get(kind, {}))
    probability, truth = model.predict(samples_of(t=x[400:])), labels[400:]
    assert probability.min() > 0 and probability.max() < 1
    assert probability.mean() == pytest.approx(0.06, abs=0.03)
    assert np.mean((probability - truth) ** 2) < truth.var()
    assert np.mean(probability[truth == 1] >= model.threshold) > 0.6


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 0, 1], [0, 0, 1, 1]])
def test_the_smallest_cohorts_with_no_information_can_be_fitted(kind, labels):
    samples = samples_of(t={"same": [1.0] * len(labels)})
    probability = fitted(kind, samples, np.array(labels), **QUICK.get(kind, {})).predict(samples)
    assert np.ptp(probability) < 1e-6 and 0 < probability[0] < 1


def test_tuning_picks_on_inner_folds():
    x, labels = planted(80, 500, [7, 8], 2)
    model = fitted("logistic", samples_of(t=x), labels, tune={"select": [None, 2]})
    assert model.learned == {"tuned_select": {"None": 0, "2": 1}}
    assert model.features.names == ["t: 7", "t: 8"]


@pytest.mark.parametrize("tune", [{"cc": [1]}, {"c": [-1]}, {"c": []}, {"inputs": ["a"]}])
def test_a_bad_grid_is_refused_with_the_settings(tune):
    with pytest.raises(ValidationError):
        LogisticSettings(tune=tune)


def test_inputs_default_to_all_but_covariates_and_each_is_a_variant():
    study = Study(
        participants={"file": "p.csv", "id": "id"},
        target={"column": "group", "positive": 1},
        covariates=["age"],
        eeg={"files": "{id}.edf"},
        tables={"sbm": "sbm.csv"},
        models={"logistic": {}},
    )
    assert LogisticSettings().inputs_used(study) == ["eeg", "sbm"]
    assert MsRnnSettings().inputs_used(study) == ["sbm"]
    steps = {name: list(v.steps(study)) for name, v in LogisticSettings().variants(study).items()}
    assert steps == {"only_eeg": ["eeg_features"], "only_sbm": []}
    assert LogisticSettings(inputs="covariates").inputs_used(study) == ["covariates"]
    with pytest.raises(ValueError, match="Did you mean 'sbm'"):
        LogisticSettings(inputs=["smb"]).inputs_used(study)


def assert_at_chance(kind, select_before_split):
    """86 people and 5,000 noise features. The mean AUC of four draws has an SD of about 0.045."""
    scores = []
    for draw in range(4):
        x, labels = planted(86, 5000, [], 0, seed=draw, prevalence=40 / 86)
        if select_before_split:
            x = SelectKBest(k=100).fit_transform(x, labels)
        probability = out_of_fold(kind, samples_of(t=x), labels, seed=draw, **QUICK.get(kind, {}))
        scores.append(roc_auc_score(labels, probability))
    print(f"{kind}: mean AUC {np.mean(scores):.3f}")
    assert abs(np.mean(scores) - 0.5) < 0.12, "not at chance"


@pytest.mark.parametrize("kind", KINDS)
def test_noise_is_at_chance_unless_selection_precedes_the_split(kind):
    assert_at_chance(kind, select_before_split=False)
    with pytest.raises(AssertionError, match="not at chance"):
        assert_at_chance(kind, select_before_split=True)
