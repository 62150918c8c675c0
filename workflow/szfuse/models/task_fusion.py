"""Any model, made to score each task alone and fuse the scores (the speech paper's Eq. 2)."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from szfuse.config.model import ModelSettings
from szfuse.inputs.samples import Samples
from szfuse.models.base import AnyModel, Context, Model
from szfuse.stats.mixture import best_weights, weighted_mean
from szfuse.stats.splits import inner_folds
from szfuse.store.text import read_json, write_json

EQUAL = "equal weights"
"""The part that holds the plain mean of the tasks."""
FOLDS, COSTLY_FOLDS = 3, 2
FEWEST_IN_CLASS = 2

Members = dict[str | None, AnyModel]


class TaskFusion(Model[ModelSettings]):
    def __init__(
        self,
        settings: ModelSettings,
        inputs: Sequence[str],
        make: Callable[[], AnyModel],
        tasks: Sequence[str],
    ) -> None:
        super().__init__(settings, inputs)
        self.make, self.tasks = make, list(tasks)
        self.members: Members = {}
        """A model for each task, or one under `None` that they share."""
        self.weights = np.full(len(tasks), 1 / len(tasks))
        self._scored: tuple[Samples, np.ndarray] | None = None

    def member(self, task: str | None) -> AnyModel | None:
        """The model that scores a task; none if too few training people did it."""
        return self.members.get(task, self.members.get(None))

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        self.members, self._scored = self._fit_members(samples, labels, context), None
        members = [self.member(task) for task in self.tasks]
        usable = np.array([member is not None for member in members])
        unseen = np.full((len(samples), len(self.tasks)), np.nan)
        if self.settings.task_weights == "learned":
            folds = COSTLY_FOLDS if self.settings.costly else FOLDS
            for fold, (train, test) in enumerate(
                inner_folds(labels, samples.groups, folds, context.seed)
            ):
                inner = context.child(f"weights {fold + 1}")
                fitted = self._fit_members(samples.take(train), labels[train], inner)
                unseen[test] = self._by_task(fitted, samples.take(test))
        self.weights = np.zeros(len(self.tasks))
        self.weights[usable] = best_weights(unseen[:, usable], labels)

        thresholds = [member.threshold for member in members if member]
        self.threshold = float(self.weights[usable] @ thresholds)
        heaviest = members[int(self.weights.argmax())]
        assert heaviest
        self.history = heaviest.history
        weights = dict(zip(self.tasks, self.weights.tolist(), strict=True))
        self.learned = heaviest.learned | {"task_weights": weights}

    def predict(self, samples: Samples) -> np.ndarray:
        return self._fused(samples, self.weights)

    def parts(self, samples: Samples) -> dict[str, np.ndarray]:
        alone = dict(zip(self.tasks, self._scores(samples).T, strict=True))
        return alone | {EQUAL: self._fused(samples, np.ones(len(self.tasks)))}

    def save(self, folder: Path) -> None:
        write_json(folder / "fusion.json", {"members": list(self.members), "weights": self.weights})
        for number, member in enumerate(self.members.values()):
            (folder / f"member-{number}").mkdir()
            member.save(folder / f"member-{number}")

    def load(self, folder: Path) -> None:
        saved = read_json(folder / "fusion.json")
        self.weights, self._scored = np.array(saved["weights"]), None
        self.members = {task: self.make() for task in saved["members"]}
        for number, member in enumerate(self.members.values()):
            member.load(folder / f"member-{number}")

    def _fit_members(self, samples: Samples, labels: np.ndarray, context: Context) -> Members:
        members: Members = {}
        for task in self.tasks if self.settings.per_task else []:
            did = self._did(samples, task)
            people = [np.unique(samples.groups[did & (labels == label)]) for label in (0, 1)]
            if min(map(len, people)) >= FEWEST_IN_CLASS:
                members[task] = self.make()
                members[task].fit(
                    samples.only_task(task).take(did), labels[did], context.child(task)
                )
        if not members:
            members[None] = self.make()
            members[None].fit(samples, labels, context)
        return members

    def _did(self, samples: Samples, task: str) -> np.ndarray:
        recorded = [name for name in self.inputs if name in samples.inputs.recordings]
        return samples.only_task(task).has(*recorded)

    def _by_task(self, members: Members, samples: Samples) -> np.ndarray:
        """Probabilities as [sample, task], NaN where a task or its model is missing."""
        scores = np.full((len(samples), len(self.tasks)), np.nan)
        for column, task in enumerate(self.tasks):
            member, did = members.get(task, members.get(None)), self._did(samples, task)
            if member and did.any():
                scores[did, column] = member.predict(samples.only_task(task).take(did))
        return scores

    def _scores(self, samples: Samples) -> np.ndarray:
        """`predict` and `parts` are asked about the same samples in turn, and share the work."""
        if self._scored is None or self._scored[0] is not samples:
            self._scored = samples, self._by_task(self.members, samples)
        return self._scored[1]

    def _fused(self, samples: Samples, weights: np.ndarray) -> np.ndarray:
        """Someone who did none of the fitted tasks gets the members' mean on whatever they have."""
        fused = weighted_mean(self._scores(samples), weights)
        if (rest := np.isnan(fused)).any():
            others = samples.take(rest)
            fused[rest] = np.mean([member.predict(others) for member in self.members.values()], 0)
        return fused
