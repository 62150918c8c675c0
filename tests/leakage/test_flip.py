"""A test person's probability depends on neither their fold's labels nor its other people."""

import shutil

import numpy as np
import pandas as pd
import pytest

from inprocess import Prepared, prepared
from szfuse.config.jobs import Fit
from szfuse.evaluation.schemes import Task, task_of
from szfuse.models import relapse_fusion, riemann, table_features
from toys import every_kind, toy

TOLERANCE = 1e-5


def replace_people(raw, other, ids, target):
    """A copy of `raw` in which these people have the files and rows that they have in `other`."""
    shutil.copytree(raw, target)
    for file in target.rglob("*.*"):
        source = other / file.relative_to(target)
        if file.suffix in (".csv", ".tsv"):
            options = {"sep": "\t" if file.suffix == ".tsv" else ","}
            old, new = (pd.read_csv(path, dtype=str, **options) for path in (file, source))
            rows = [old[~old.iloc[:, 0].isin(ids)], new[new.iloc[:, 0].isin(ids)]]
            pd.concat(rows).to_csv(file, index=False, **options)
        elif file.stem.split("_")[0] in ids:
            file.unlink()
    for source in other.glob("*/*.*"):
        if source.stem.split("_")[0] in ids:
            shutil.copy(source, target / source.relative_to(other))


def largest_change(folder, kind, own=None):
    """`own` stands in for the kind's toy."""
    name, study, settings = own or toy(kind)
    real = prepared(folder / name, study, kind, settings)
    task = task_of(real.cohort, Fit(scheme="cv"))
    ids = real.samples.frame["id"]
    watched, *others = ids[task.test].unique()

    if not (folder / f"{name}-mixed").exists():
        prepared(folder / f"{name}-other", study | {"simulate": study["simulate"] | {"seed": 1}})
        replace_people(folder / name, folder / f"{name}-other", others, folder / f"{name}-mixed")
    mixed = prepared(
        folder / f"{name}-mixed",
        study | {"simulate": None},
        kind,
        settings,
        folder / f"{name}-work",
    )
    tested = mixed.samples.frame["id"].isin([watched, *others]).to_numpy()
    flipped = np.where(tested, 1 - mixed.cohort.labels, mixed.cohort.labels)
    changed = Task(
        np.flatnonzero(mixed.samples.frame["id"].isin(ids[task.train])),
        np.flatnonzero(tested),
        flipped,
    )
    assert len(changed.train) == len(task.train)

    scores = []
    for side, split in ((real, task), (mixed, changed)):
        samples = side.samples.take(split.test)
        scores.append(side.fit(split).predict(samples)[samples.frame["id"] == watched])
    assert len(scores[0]) and np.isfinite(scores[0]).all()
    return np.abs(scores[0] - scores[1]).max()


@pytest.mark.parametrize("kind", every_kind())
def test_a_test_person_is_unmoved(folder, kind):
    assert largest_change(folder, kind) < TOLERANCE


def with_dated_eeg(kind, **changes):
    _, study, settings = toy("relapse_fusion")
    more = {"eeg": {"files": "eeg/{id}_{date}.edf"}, "simulate": {"people": 12, "effect": 2}}
    return kind, ("dated", study | more, (settings if kind == "relapse_fusion" else {}) | changes)


@pytest.mark.parametrize(
    "kind, changes",
    [("relapse_fusion", {}), ("relapse_fusion", {"pretrain_epochs": 1}), ("logistic", {})],
)
def test_a_test_person_with_dated_eeg_is_unmoved(folder, kind, changes):
    assert largest_change(folder, *with_dated_eeg(kind, **changes)) < TOLERANCE


def test_pretraining_on_everyones_eeg_is_caught(folder, monkeypatch):
    honest = relapse_fusion.from_training_people

    def leaky(samples, labels, *rest):
        everyone = samples.inputs.samples.take(samples.inputs.samples.has("eeg"))
        return honest(everyone, np.resize(labels, len(everyone)), *rest)

    monkeypatch.setattr(relapse_fusion, "from_training_people", leaky)
    assert largest_change(folder, *with_dated_eeg("relapse_fusion", pretrain_epochs=1)) > TOLERANCE


@pytest.mark.parametrize("kind", ["band_power", "riemann", "fusion_vit"])
def test_training_on_test_people_is_caught(folder, kind, monkeypatch):
    honest = Prepared.fit

    def leaky(self, task):
        return honest(self, task._replace(train=np.arange(len(self.samples))))

    monkeypatch.setattr(Prepared, "fit", leaky)
    assert largest_change(folder, kind) > TOLERANCE


def test_a_tangent_space_of_everyone_is_caught(folder, monkeypatch):
    honest = riemann.training_means
    monkeypatch.setattr(riemann, "training_means", lambda samples: honest(samples.inputs.samples))
    assert largest_change(folder, "riemann") > TOLERANCE


def test_scaling_on_everyone_is_caught(folder, monkeypatch):
    honest = table_features.TableFeatures.fit

    def leaky(self, samples, labels=None):
        honest(self, samples.inputs.samples)
        return self.transform(samples)

    monkeypatch.setattr(table_features.TableFeatures, "fit", leaky)
    assert largest_change(folder, "band_power") > TOLERANCE
