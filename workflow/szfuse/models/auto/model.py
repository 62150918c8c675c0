"""`auto`: views of each input, learners on each view, and a blend of them all."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from szfuse.config.auto import AutoSettings
from szfuse.inputs.samples import Samples
from szfuse.models.auto.blend import Blend
from szfuse.models.auto.learners import Learners, State, scores
from szfuse.models.auto.views import Angle, View, angles_of
from szfuse.models.base import Context, Model
from szfuse.store.text import read_json, write_json

FEWEST_IN_CLASS = 2
Prepared = list[tuple[View, np.ndarray, Learners]]


class Auto(Model[AutoSettings]):
    """With too few people to fit any view, it gives everyone the training prevalence."""

    def __init__(self, settings: AutoSettings, inputs: Sequence[str]) -> None:
        super().__init__(settings, inputs)
        self.members: list[tuple[View, State]] = []
        self.blend: Blend | None = None

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        self.threshold = float(labels.mean())
        unseen, names = [], []
        for view, has, learners in self._prepared(samples):
            groups = samples.groups[has]
            if (
                min(len(np.unique(groups[labels[has] == label])) for label in (0, 1))
                < FEWEST_IN_CLASS
            ):
                continue
            state, left_out = learners.fit(
                labels[has], context.seed, sparse=view.angle.input not in ("eeg", "speech")
            )
            self.members.append((view, state))
            unseen.append(_spread_out(left_out, has))
            names += [view.angle.input] * left_out.shape[1]
        if self.members:
            source = np.unique(names, return_inverse=True)[1]
            self.blend = Blend.learn(np.hstack(unseen), labels, samples.groups, source)
            strength = np.bincount(source, self.blend.separation) / np.bincount(source)
            self.learned["input_weights"] = dict(
                zip(self._fitted(), (strength / strength.sum()).tolist(), strict=True)
            )

    def predict(self, samples: Samples) -> np.ndarray:
        if self.blend is None:
            return np.full(len(samples), self.threshold)
        return self.blend.probability(self.blend.evidence(self._scores(samples)))

    def parts(self, samples: Samples) -> dict[str, np.ndarray]:
        """Each input alone, and with three or more inputs, all but each."""
        names = self._fitted()
        if self.blend is None or len(names) < 2:
            return {}
        evidence = self.blend.evidence(self._scores(samples))
        parts = {}
        for number, name in enumerate(names):
            alone = evidence[:, [number]]
            parts[name] = np.where(np.isnan(alone[:, 0]), np.nan, self.blend.probability(alone))
            if len(names) > 2:
                parts[f"without {name}"] = self.blend.probability(
                    np.delete(evidence, number, axis=1)
                )
        return parts

    def save(self, folder: Path) -> None:
        write_json(folder / "views.json", [view.angle for view, _ in self.members])
        for number, (view, state) in enumerate(self.members):
            (folder / str(number)).mkdir()
            view.save(folder / str(number))
            save_file(
                {k: np.ascontiguousarray(v) for k, v in state.items()},
                folder / f"{number}/learners.safetensors",
            )
        if self.blend:
            save_file(asdict(self.blend), folder / "blend.safetensors")

    def load(self, folder: Path) -> None:
        for number, angle in enumerate(read_json(folder / "views.json")):
            view = View(Angle(*angle), self.settings.remove_covariates)
            view.load(folder / str(number))
            self.members.append((view, load_file(folder / f"{number}/learners.safetensors")))
        if self.members:
            self.blend = Blend(**load_file(folder / "blend.safetensors"))

    def _fitted(self) -> list[str]:
        return sorted({view.angle.input for view, _ in self.members})

    def _prepared(self, samples: Samples) -> Prepared:
        """All that needs no labels. The latest is kept, since a fold's permutations come in a row."""
        key = (self.settings, self.inputs, samples.rows.tobytes())
        if samples.inputs.memo.get("auto", [None])[0] != key:
            samples.inputs.memo.pop("auto", None)
            prepared: Prepared = []
            for angle in (*angles_of(name, samples) for name in self.inputs):
                view = View(angle, self.settings.remove_covariates)
                has = view.has(samples)
                if (
                    len(np.unique(samples.groups[has])) > FEWEST_IN_CLASS
                    and (x := view.fit(samples.take(has))).any()
                ):
                    prepared.append((view, has, Learners(x, samples.groups[has])))
            samples.inputs.memo["auto"] = key, prepared
        return samples.inputs.memo["auto"][1]

    def _scores(self, samples: Samples) -> np.ndarray:
        columns = []
        for view, state in self.members:
            has = view.has(samples)
            x = view.transform(samples.take(has)) if has.any() else state["landmarks"][:0]
            columns.append(_spread_out(scores(x, state), has))
        return np.hstack(columns)


def _spread_out(values: np.ndarray, has: np.ndarray) -> np.ndarray:
    """The rows in their places, with NaN for the samples that have none."""
    result = np.full((len(has), values.shape[1]), np.nan)
    result[has] = values
    return result
