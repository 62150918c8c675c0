"""The demonstration of leakage, and the pictures of each class."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from eeg_inputs import MSU, clean, layout_of, msu, write_edf
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from szfuse.config.eeg import EegLayout, Scalogram, Spectrogram
from szfuse.config.jobs import Shelf
from szfuse.explain import eeg_examples, window_split
from szfuse.explain.exhibit import save_exhibits
from szfuse.features.eeg import scalogram, spectrogram
from szfuse.features.step import Product, Source
from szfuse.inputs.samples import Inputs
from szfuse.store.products import write_product
from szfuse.store.seals import recording_seal

LAYOUT = EegLayout(rate=128, band=(0.5, 45), channels=MSU[:8])
IMAGES = {"spectrogram": (spectrogram, Spectrogram()), "scalogram": (scalogram, Scalogram())}


def results_of(folder, recordings, labels, layout=LAYOUT, images=()):
    ids, numbers = [f"p{n}" for n in range(len(labels))], np.arange(len(labels))
    shelves = {
        step: Shelf(step=step, modality="eeg", settings={}, folder=str(folder), key=step)
        for step in ("eeg_windows", *images)
    }
    for person, windows in zip(ids, recordings, strict=True):
        source = Source(folder, layout, upstream=Product(windows.astype(np.float32)))
        for step, shelf in shelves.items():
            made = (
                IMAGES[step][0].compute(source, IMAGES[step][1])
                if step in IMAGES
                else source.upstream
            )
            write_product(recording_seal(shelf, person, ""), made.values, made.notes)
    inputs = Inputs(
        pd.DataFrame({"id": ids, "group": numbers, "site": ""}),
        recordings={"eeg": pd.DataFrame({"sample": numbers, "id": ids, "task": None, "key": ""})},
        layouts={"eeg": layout.model_dump(mode="json")},
        shelves=shelves,
    )
    cohort = SimpleNamespace(facts={"seed": 0, "folds": 5, "classes": ["control", "patient"]})
    return SimpleNamespace(samples=inputs.samples, labels=np.array(labels), cohort=cohort)


def accuracies(results):
    return window_split.analyse(results)[0].frame.set_index(["split", "labels"])["accuracy"]


def test_only_the_split_by_window_finds_labels_that_mean_nothing(tmp_path):
    rng = np.random.default_rng(0)
    people = rng.normal(size=(60, 10, 8, 256)) * rng.lognormal(0, 0.7, (60, 1, 8, 1))
    found = accuracies(results_of(tmp_path, people, np.arange(60) % 2))
    assert found["window"].min() > 0.95
    assert found["person", "true"] == pytest.approx(0.5, abs=0.15)
    assert found["person", "shuffled"] == pytest.approx(0.5, abs=0.05)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
def test_the_nearest_window_is_scikit_learns():
    features = np.random.default_rng(0).normal(size=(50, 4)) * [1, 10, 100, 1000]
    train, test = np.arange(40), np.arange(40, 50)
    model = make_pipeline(StandardScaler(), KNeighborsClassifier(1)).fit(features[train], train)
    found = window_split._nearest(features, [(train, test)])[test]
    np.testing.assert_array_equal(found, model.predict(features[test]))


@pytest.mark.slow
def test_the_split_by_window_leaks_on_real_eeg(tmp_path, real_data):
    people = [("norm", n) for n in range(39)] + [("sch", n) for n in range(45)]
    path = tmp_path / "a.edf"
    recordings = [
        clean(write_edf(path, msu(real_data, *p), MSU, limit=20_000)).values for p in people
    ]
    found = accuracies(results_of(tmp_path, recordings, [0] * 39 + [1] * 45, layout_of(path)))
    assert found["window", "shuffled"] > found["person", "true"] > found["person", "shuffled"] + 0.1


def test_class_means_weigh_people_equally_and_need_enough_of_them(tmp_path):
    rng = np.random.default_rng(0)
    people = [rng.normal(size=(2 + 3 * (n == 0), 8, 256)) for n in range(10)]
    results = results_of(tmp_path, people, np.arange(10) % 2, images=IMAGES)
    windows = results.samples.windows("spectrogram")
    expected = windows.mean_by_sample(windows[:]).mean(0)
    np.testing.assert_allclose(eeg_examples.class_mean(windows), expected, atol=1e-6)
    save_exhibits(eeg_examples.analyse(results), tmp_path)
    assert len(list(tmp_path.glob("eeg_s*.png"))) == 2
    results.labels[1] = 0
    assert eeg_examples.analyse(results) == []
