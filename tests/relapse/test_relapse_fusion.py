"""How `relapse_fusion` is put together. What it achieves is in test_relapse_skill.py."""

import numpy as np
import pytest
import torch
from relapse_studies import READY_JOURNALS, samples_of, study_of

from szfuse.config.eeg_networks import CnnTransformerSettings
from szfuse.config.jobs import Recipe
from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.datasets import simulated_relapse
from szfuse.errors import UserError
from szfuse.inputs.samples import Inputs
from szfuse.models.base import Context
from szfuse.models.cnn_transformer import CnnTransformerModel
from szfuse.models.folder import save_model
from szfuse.models.relapse_fusion import RelapseFusionModel
from szfuse.stats.metrics import score
from szfuse.store.keys import key_of

EEG = {"files": "eeg/{id}_{date}.edf", "max_age_days": 40}
TABLES = study_of(journals=READY_JOURNALS, site="site")
EVERYTHING = study_of(journals=READY_JOURNALS, site="site", eeg=EEG)


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    """A third of the visits have no recent EEG."""
    folder = tmp_path_factory.mktemp("raw")
    rng = np.random.default_rng(0)
    simulated_relapse.write(folder, 40, 1.5, rng, eeg=True, visits=5, eeg_seconds=4)
    samples, outcomes = samples_of(folder, EVERYTHING)
    return samples, outcomes["label"].to_numpy()


def fitted(cohort, study=TABLES, **settings):
    settings = RelapseFusionSettings(**{"epochs": 2, "min_batches": 3} | settings)
    model = RelapseFusionModel(settings, settings.inputs_used(study))
    model.fit(*cohort, Context(0))
    return model


def with_scrambled(samples, table, column):
    tables = dict(samples.inputs.tables)
    tables[table] = tables[table].assign(**{column: tables[table][column].to_numpy()[::-1]})
    return Inputs(samples.inputs.frame, tables).samples


@pytest.mark.parametrize("fusion", ["concatenate", "weighted_sum"])
@pytest.mark.parametrize(
    ("without", "unread"),
    [
        ((), set()),
        (("clinical",), {"gaf", "gaf_1_back", "gaf_2_back"}),
        (("adherence",), {"adherence", "adherence_1_back"}),
        (("history",), {"relapses_before", "gaf_1_back", "gaf_2_back", "adherence_1_back"}),
        (("journals",), {"sentiment_week_3"}),
    ],
)
def test_each_input_moves_the_forecast_unless_it_is_left_out(cohort, fusion, without, unread):
    samples = cohort[0]
    model = fitted(cohort, without=without, fusion=fusion, shortcut=fusion == "concatenate")
    columns = {
        "visits": ["gaf", "adherence"],
        "history": ["relapses_before", "gaf_1_back", "gaf_2_back", "adherence_1_back"],
        "journals": ["sentiment_week_3"],
    }
    usual = model.predict(samples)
    assert unread == {
        column
        for table, names in columns.items()
        for column in names
        if np.array_equal(model.predict(with_scrambled(samples, table, column)), usual)
    }


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"single_site": True},
        {"federated": True, "pretrain_epochs": 1},
        {"without": ["clinical", "adherence", "history", "journals"]},
        {"preset": "paper", "epochs": 1, "max_windows": 1, "encoder": {"feedforward": 8}},
    ],
)
def test_a_saved_model_scores_each_visit_alone_with_or_without_eeg(cohort, settings, tmp_path):
    samples, labels = cohort
    model = fitted(cohort, EVERYTHING, **settings)
    together = model.predict(samples)
    assert together.mean() == pytest.approx(labels.mean(), abs=1e-4)
    model.save(tmp_path)
    loaded = RelapseFusionModel(model.settings, model.inputs)
    loaded.load(tmp_path)
    for rows in (np.flatnonzero(samples.has("eeg"))[:3], np.flatnonzero(~samples.has("eeg"))[:1]):
        assert len(rows)
        np.testing.assert_allclose(loaded.predict(samples.take(rows)), together[rows], atol=1e-6)


@pytest.mark.parametrize("term", ["l2", "alignment", "contrastive", "l1", "entropy"])
def test_each_optional_loss_acts(cohort, term):
    plain, changed = (
        fitted(cohort, EVERYTHING, epochs=1, learning_rate=0.05, smote=False, **extra)
        for extra in ({}, {f"{term}_penalty": 1})
    )
    assert np.abs(plain.predict(cohort[0]) - changed.predict(cohort[0])).max() > 1e-4


@pytest.mark.parametrize("metric", ["balanced_accuracy", "f1"])
def test_the_threshold_is_the_best_on_people_who_trained_no_weight(cohort, metric):
    samples, labels = cohort
    model = fitted(cohort, threshold_by=metric)
    inner = model.held_out
    assert not set(samples.groups[inner]) & set(np.delete(samples.groups, inner))
    probability = model.predict(samples.take(inner))
    best = max(score(labels[inner], probability, cut)[metric] for cut in probability)
    assert score(labels[inner], probability, model.threshold)[metric] == pytest.approx(best)


def test_a_single_site_model_learns_nothing_from_the_other_site(cohort):
    samples, labels = cohort
    north = samples.sites == "north"
    one, other = (
        fitted((samples, changed), single_site=True).predict(samples)
        for changed in (labels, np.where(north, labels, 1 - labels))
    )
    np.testing.assert_array_equal(one[north], other[north])
    assert not np.allclose(one[~north], other[~north])


def test_the_ablations_cover_inputs_smote_and_ways_of_training():
    variants = RelapseFusionSettings().variants(EVERYTHING)
    inputs = ["eeg", "clinical", "adherence", "history", "journals", "smote"]
    assert list(variants) == [*(f"without_{name}" for name in inputs), "federated", "single_site"]
    assert variants["without_eeg"].inputs_used(EVERYTHING) == ["visits", "history", "journals"]
    assert variants["federated"].federated
    assert not RelapseFusionSettings(federated=True).variants(TABLES)["pooled"].federated
    with pytest.raises(ValueError, match="needs the study's `site`"):
        RelapseFusionSettings(federated=True).inputs_used(study_of())


def test_an_encoder_comes_from_another_study_only_if_that_saw_none_of_these_people(
    cohort, tmp_path
):
    samples = cohort[0]
    source = CnnTransformerModel(CnnTransformerSettings(epochs=1, final_epochs=0), ["eeg"])
    source.fit(samples.take(samples.has("eeg")), cohort[1][samples.has("eeg")], Context(1))
    recipe = Recipe(kind="cnn_transformer", settings=source.settings.model_dump(), inputs=["eeg"])
    training = samples.groups < 30

    def started_from(people=(), fingerprints=(), **settings):
        folder = tmp_path / key_of(people, fingerprints)
        save_model(source, recipe, folder, people=people, fingerprints=fingerprints)
        learners = samples.take(training), cohort[1][training]
        return fitted(learners, EVERYTHING, pretrained_model=str(folder), **settings)

    encoder = started_from(encoder_pace=1e-9).members[""].network.encoder
    torch.testing.assert_close(encoder.state_dict(), source.network.encoder.state_dict())
    test_people = samples.take(~training)
    person, recording = key_of(test_people.frame["id"][0]), test_people.notes("eeg_windows")[0]
    with pytest.raises(UserError, match="would not be new"):
        started_from(people=[person])
    started_from(people=[person], pretrained_ids_reused=True)
    with pytest.raises(UserError, match="would not be new"):
        started_from(fingerprints=[recording["fingerprint"]], pretrained_ids_reused=True)
