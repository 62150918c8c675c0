"""What `relapse_fusion` achieves on simulated cohorts. `pytest -s` prints the figures.

The seeds here are not those on which the defaults were chosen.
"""

import numpy as np
import pandas as pd
import pytest
from relapse_studies import READY_JOURNALS, out_of_fold, samples_of, study_of

from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.datasets import simulated_relapse
from szfuse.models.relapse_fusion import RelapseFusionModel
from szfuse.stats.metrics import auc

STUDY = study_of(journals=READY_JOURNALS, site="site")


class Cohort:
    def __init__(self, folder, people, effect, seed, study=STUDY, **options):
        rng = np.random.default_rng(seed)
        self.truth = simulated_relapse.write(folder, people, effect, rng, **options)
        self.folder, self.study = folder, study
        self.read()

    def read(self):
        self.samples, outcomes = samples_of(self.folder, self.study)
        self.labels = outcomes["label"].to_numpy()
        self.hazard = outcomes.merge(self.truth, on=["id", "date"])["hazard"]

    def forecast(self, variant=None):
        settings = RelapseFusionSettings()
        settings = settings.variants(self.study)[variant] if variant else settings
        inputs = settings.inputs_used(self.study)
        probability = out_of_fold(
            lambda: RelapseFusionModel(settings, inputs), self.samples, self.labels
        )
        print(f"{variant}: AUC {auc(self.labels, probability):.3f}, mean {probability.mean():.3f}")
        return probability

    def auc(self, variant=None):
        return auc(self.labels, self.forecast(variant))

    def true_rate(self):
        """Over these visits and those that dropout cost, by the relapses that nobody recorded too."""
        relapses = pd.read_csv(self.folder / "relapses.csv", parse_dates=["date", "end"])
        pairs = self.truth.reset_index().merge(relapses, on="id", suffixes=("", "_began"))
        ill = pairs.loc[pairs["date"].between(pairs["date_began"], pairs["end"]), "index"]
        return (self.truth.drop(ill)["days_to_relapse"] <= 90).mean()


@pytest.fixture(scope="module")
def cohort(tmp_path_factory):
    return Cohort(tmp_path_factory.mktemp("raw"), 600, 1.2, seed=1)


@pytest.fixture(scope="module")
def pooled(cohort):
    return cohort.forecast()


def test_the_forecast_nears_the_true_hazard_and_the_true_rate(cohort, pooled):
    ceiling, rate = auc(cohort.labels, cohort.hazard), cohort.true_rate()
    print(f"{len(pooled)} visits; the true hazard's AUC {ceiling:.3f}; the true rate {rate:.3f}")
    assert RelapseFusionSettings().smote
    assert ceiling >= 0.8
    assert auc(cohort.labels, pooled) > ceiling - 0.05
    assert pooled.mean() == pytest.approx(rate, abs=0.03)


def test_federated_training_nears_pooled_training(cohort, pooled):
    federated = cohort.forecast("federated")
    assert not np.allclose(federated, pooled, atol=0.01)
    assert auc(cohort.labels, federated) == pytest.approx(auc(cohort.labels, pooled), abs=0.03)


@pytest.mark.slow
def test_each_table_adds_to_the_auc(tmp_path):
    """History carries little that the visit itself does not, so it takes a large cohort to show."""
    cohort = Cohort(tmp_path, 1000, 1.2, seed=4, visits=24)
    whole = cohort.auc()
    print(f"the true hazard's AUC {auc(cohort.labels, cohort.hazard):.3f}")
    for name in ("clinical", "adherence", "history", "journals"):
        assert cohort.auc(f"without_{name}") < whole - 0.002


@pytest.mark.slow
def test_eeg_adds_to_the_auc(tmp_path):
    study = study_of(journals=READY_JOURNALS, eeg={"files": "eeg/{id}_{date}.edf"})
    cohort = Cohort(tmp_path, 800, 1.2, seed=2, study=study, eeg=True, eeg_seconds=8)
    ceiling, found = auc(cohort.labels, cohort.hazard), cohort.auc()
    print(f"the true hazard's AUC {ceiling:.3f}")
    assert found > ceiling - 0.05
    assert found > cohort.auc("without_eeg")


def test_with_equal_risk_neither_aftermath_nor_leaving_gives_skill(tmp_path):
    """BPRS rises after a relapse, and engagement falls before leaving, which most people do."""
    cohort = Cohort(tmp_path, 2000, 0, seed=3, dropout=0.8)
    margin = 0.05  # about 3 standard errors
    assert cohort.auc() == pytest.approx(0.5, abs=margin)

    visits = cohort.samples.table("visits").assign(id=cohort.samples.frame["id"])
    from_the_future = visits.groupby("id")["bprs_total"].shift(-2).fillna(32)
    assert auc(cohort.labels, from_the_future) > 0.5 + margin

    leaving = visits["engagement"].fillna(7) < 5
    assert cohort.labels[leaving].mean() == pytest.approx(cohort.labels.mean(), abs=0.02)
    people = pd.read_csv(tmp_path / "participants.csv")
    people.assign(last_seen="2030-01-01").to_csv(tmp_path / "participants.csv", index=False)
    cohort.read()  # now those who left count as stable
    leaving = cohort.samples.table("visits")["engagement"].fillna(7) < 5
    assert cohort.labels[leaving].mean() < cohort.labels[~leaving].mean() - 0.02
