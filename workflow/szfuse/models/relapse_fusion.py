"""`relapse_fusion`: one network for everyone, or one for each site."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from szfuse.config.eeg_networks import EncoderSizes
from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context, Model
from szfuse.models.eeg_network import CALIBRATION_VALUES
from szfuse.models.network import NetworkModel
from szfuse.models.relapse_inputs import NO_WINDOW, PaddedWindows, branch_columns
from szfuse.models.relapse_pretraining import (
    encoder_sizes,
    from_another_study,
    from_training_people,
)
from szfuse.models.table_features import TableFeatures
from szfuse.networks.cnn_transformer import CnnTransformerEncoder
from szfuse.networks.relapse_fusion import RelapseFusion
from szfuse.stats.alerts import best_threshold
from szfuse.store.text import read_json, write_json
from szfuse.training.examples import Examples, Rows, Taken
from szfuse.training.predict import probabilities

MIN_BATCH = 8


class Forecaster(NetworkModel[RelapseFusionSettings]):
    """One network, with its preprocessing."""

    network: RelapseFusion
    features: TableFeatures

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        size = min(
            max(len(samples) // self.settings.min_batches, MIN_BATCH), self.settings.batch_size
        )
        self.settings = self.settings.model_copy(update={"batch_size": size})
        super().fit(samples, labels, context)
        if self.settings.correct_prior:
            self._match_rate(samples, labels.mean())

    def describe(self, samples: Samples, labels: np.ndarray) -> dict[str, Any]:
        self.features = self._new_features()
        self.features.fit(samples)
        spec: dict[str, Any] = {"columns": branch_columns(self.features.features, self.settings)}
        if "eeg" in self.inputs and samples.has("eeg").any():
            layout = {key: samples.layout("eeg")[key] for key in ("channels", "rate", "band")}
            shapes = {"eeg_windows": samples.windows("eeg_windows").shape}
            spec["signal"] = json.loads(json.dumps(layout | {"shapes": shapes}))
            spec["encoder"] = encoder_sizes(self.settings).model_dump()
        return spec

    def build(self, pretrained: bool) -> RelapseFusion:
        encoder = None
        if signal := self.spec.get("signal"):
            channels, length = signal["shapes"]["eeg_windows"]
            encoder = CnnTransformerEncoder(
                EncoderSizes(**self.spec["encoder"]),
                channels,
                length,
                signal["rate"],
                tuple(signal["band"]),
            )
        sizes = {name: np.shape(places)[-1] for name, places in self.spec["columns"].items()}
        return RelapseFusion(self.settings, sizes, encoder)

    def initialise(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        if (encoder := self.network.encoder) is None:
            return
        settings, recorded = self.settings, samples.has("eeg")
        if settings.pretrained_model:
            everyone = samples.inputs.samples
            encoder.load_state_dict(from_another_study(everyone, self.spec["signal"], settings))
        elif settings.pretrain_epochs:
            encoder.load_state_dict(
                from_training_people(samples.take(recorded), labels[recorded], settings, context)
            )
        else:
            windows = samples.windows("eeg_windows")
            most = max(CALIBRATION_VALUES // math.prod(windows.shape), 64)
            some = Examples({"eeg_windows": windows}, windows.sample).thinned(most)
            encoder.calibrate(some.batch(np.arange(len(some)))["eeg_windows"])

    def examples(self, samples: Samples) -> Examples:
        matrix = self.features.transform(samples).astype(np.float32)
        tables = {name: matrix.take(places, 1) for name, places in self.spec["columns"].items()}
        tables["one"] = np.ones((len(samples), 1), np.float32)
        if weeks := self.spec["columns"].get("journals"):
            headings = [self.features.features[place].column for place in weeks]
            tables["has_week"] = samples.table("journals")[headings].notna().to_numpy().copy("C")
        if "signal" not in self.spec or not samples.has("eeg").any():
            absent = {"has_eeg": np.zeros(len(samples), dtype=bool)}
            return Examples(tables | absent, np.arange(len(samples)))
        windows = PaddedWindows.of(samples.windows("eeg_windows"))
        inputs: dict[str, Rows] = {name: Taken(x, windows.sample) for name, x in tables.items()}
        inputs |= {"eeg_windows": windows, "has_eeg": windows.source != NO_WINDOW}
        examples = Examples(inputs, windows.sample, augmented=("eeg_windows",))
        return examples.spaced(self.settings.max_windows) if self.settings.max_windows else examples

    def save(self, folder: Path) -> None:
        super().save(folder)
        self.features.save(folder / "features.json")

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.features = self._new_features().load(folder / "features.json")

    def _new_features(self) -> TableFeatures:
        return TableFeatures([name for name in self.inputs if name != "eeg"])

    def _match_rate(self, samples: Samples, rate: float) -> None:
        """Shift the log odds until the training visits' mean probability is their rate of relapse.

        The trainer undoes SMOTE's change of the odds. But synthetic rows also crowd closer
        together than real ones, and that leaves a bias which no formula gives.
        """
        examples = self.examples(samples)
        rows = probabilities(self.network, examples, self.settings.batch_size)
        odds = logit(rows.clip(1e-12, 1 - 1e-12))

        def excess(shift: float) -> float:
            return examples.sample_means(expit(odds - shift), len(samples)).mean() - rate

        self.prior_shift = brentq(excess, -60, 60)


class RelapseFusionModel(Model[RelapseFusionSettings]):
    """With `single_site`, a person whose site has no network gets the mean of the others'."""

    members: dict[str, Forecaster]

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        places = self._places(samples)
        owned = {str(place): np.flatnonzero(places == place) for place in np.unique(places)}
        owned = {place: rows for place, rows in owned.items() if 0 < labels[rows].mean() < 1}
        self.members, held = {}, np.zeros(len(samples), dtype=bool)
        for place, rows in (owned or {"": np.arange(len(samples))}).items():
            self.members[place] = member = Forecaster(self.settings, self.inputs)
            member.fit(samples.take(rows), labels[rows], context.child(place) if place else context)
            if member.held_out is not None:
                held[rows[member.held_out]] = True
        self.threshold = float(labels.mean())
        if len(np.unique(labels[held])) == 2:
            inner = self.predict(samples.take(held))
            self.threshold = best_threshold(labels[held], inner, self.settings.threshold_by)
        self.held_out = np.flatnonzero(held) if held.any() else None
        if len(self.members) == 1:
            self.history = member.history

    def predict(self, samples: Samples) -> np.ndarray:
        places, total = self._places(samples), np.zeros(len(samples))
        strangers = ~np.isin(places, list(self.members))
        for place, member in self.members.items():
            if (rows := strangers | (places == place)).any():
                total[rows] += member.predict(samples.take(rows))
        return total / np.where(strangers, len(self.members), 1)

    def save(self, folder: Path) -> None:
        write_json(folder / "members.json", list(self.members))
        for number, member in enumerate(self.members.values()):
            (folder / str(number)).mkdir()
            member.save(folder / str(number))

    def load(self, folder: Path) -> None:
        self.members = {}
        for number, place in enumerate(read_json(folder / "members.json")):
            self.members[place] = Forecaster(self.settings, self.inputs)
            self.members[place].load(folder / str(number))

    def _places(self, samples: Samples) -> np.ndarray:
        return samples.sites if self.settings.single_site else np.full(len(samples), "")
