"""Windows of EEG, shelved as the pipeline would, for models to fit on."""

import numpy as np
import pandas as pd

from szfuse.config.eeg import EegLayout
from szfuse.config.jobs import Shelf
from szfuse.config.lookup import lookup
from szfuse.features.step import Product, Source
from szfuse.inputs.samples import Inputs
from szfuse.models.registry import model_reference, settings_class
from szfuse.store.products import write_product
from szfuse.store.seals import recording_seal

LAYOUT = EegLayout(rate=128, band=(0.5, 45), channels=("F3", "F4", "C3", "C4", "O1", "O2"))


def make_model(kind, **settings):
    return lookup(model_reference(kind))(settings_class(kind)(**settings), ["eeg"])


def shelve(folder, recordings, model, layout=LAYOUT):
    """Samples with one recording [window, channel, time] each, and the images that a model reads."""
    ids = [f"p{number}" for number in range(len(recordings))]
    images = getattr(model.settings, "images", {})
    shelves = {
        step: Shelf(step=step, modality="eeg", settings={}, folder=str(folder), key=step)
        for step in ("eeg_windows", *images)
    }
    for person, windows in zip(ids, recordings, strict=True):
        products = {"eeg_windows": Product(windows.astype(np.float32))}
        source = Source(folder, layout, upstream=products["eeg_windows"])
        for step, settings in images.items():
            products[step] = lookup(f"szfuse.features.eeg.{step}:compute")(source, settings)
        for step, product in products.items():
            write_product(recording_seal(shelves[step], person, ""), product.values, product.notes)
    numbers = np.arange(len(ids))
    return Inputs(
        pd.DataFrame({"id": ids, "group": numbers, "site": ""}),
        recordings={"eeg": pd.DataFrame({"sample": numbers, "id": ids, "task": None, "key": ""})},
        layouts={"eeg": layout.model_dump(mode="json")},
        shelves=shelves,
    ).samples


def noise(people, windows, seed=0):
    """White noise, and labels that alternate."""
    shape = (people, windows, len(LAYOUT.channels), 256)
    return np.random.default_rng(seed).normal(0, 10, shape), np.arange(people) % 2
