"""Samples: people, or people at a date, with their inputs and without their labels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from szfuse.config.jobs import Shelf
from szfuse.inputs.windows import Stack, Windows, mean_by
from szfuse.store.products import read_features, read_notes
from szfuse.store.seals import recording_seal


@dataclass
class Inputs:
    """A whole cohort's inputs. For tables alone: `Inputs(frame, tables).samples`."""

    frame: pd.DataFrame
    """`id`, `group` (an integer for each person or family), `site`, and `date` for visits."""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """Row for row with `frame`. `covariates` is one of them."""
    table_notes: dict[str, dict[str, Any]] = field(default_factory=dict)
    recordings: dict[str, pd.DataFrame] = field(default_factory=dict)
    """For each modality, the usable recordings: `sample` (sorted), `id`, `task`, `key`."""
    layouts: dict[str, dict[str, Any]] = field(default_factory=dict)
    shelves: dict[str, Shelf] = field(default_factory=dict)
    memo: dict[Any, Any] = field(default_factory=dict)

    @property
    def samples(self) -> Samples:
        return Samples(self, np.arange(len(self.frame)))

    def remember(self, key: Any, compute: Callable[[], Any]) -> Any:
        if key not in self.memo:
            self.memo[key] = compute()
        return self.memo[key]

    def seals(self, step: str) -> tuple[list[Path], np.ndarray]:
        """A step's distinct artefacts, and which of them each recording has."""
        shelf = self.shelves[step]
        links = self.recordings[shelf.modality]
        pairs = list(zip(links["id"], links["key"], strict=True))
        distinct = {pair: number for number, pair in enumerate(dict.fromkeys(pairs))}
        which = np.array([distinct[pair] for pair in pairs], dtype=int)
        return [recording_seal(shelf, *pair) for pair in distinct], which


@dataclass(frozen=True, eq=False)
class Samples:
    """A view of some samples. Every result has a row for each, in this view's order."""

    inputs: Inputs
    rows: np.ndarray
    task: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: np.ndarray | Sequence[int]) -> Samples:
        """The samples at these positions, or under this mask."""
        return replace(self, rows=self.rows[np.asarray(positions)])

    def only_task(self, task: str | None) -> Samples:
        """The same samples, with the recordings of one task alone."""
        return replace(self, task=task)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """`id`, `group`, `site` (empty text in a study without sites), and `date` for visits."""
        return self.inputs.frame.iloc[self.rows].reset_index(drop=True)

    @property
    def groups(self) -> np.ndarray:
        """Samples with the same number must stay on one side of any split."""
        return self.cached("groups", lambda all_: all_.frame["group"].to_numpy())

    @property
    def sites(self) -> np.ndarray:
        return self.cached("sites", lambda all_: all_.frame["site"].to_numpy(dtype=str))

    @property
    def dated(self) -> bool:
        return "date" in self.inputs.frame

    @property
    def covariates(self) -> pd.DataFrame:
        return self.table("covariates")

    def table(self, name: str) -> pd.DataFrame:
        """Columns are float64 or text. A sample that the table lacks has an empty row."""
        return self.inputs.tables[name].iloc[self.rows].reset_index(drop=True)

    def table_notes(self, name: str) -> dict[str, Any]:
        return self.inputs.table_notes.get(name, {})

    def layout(self, modality: str) -> dict[str, Any]:
        """The rate, band and channels that the survey settled."""
        return self.inputs.layouts[modality]

    def has(self, *names: str) -> np.ndarray:
        """Whether each sample has any of these inputs."""

        def present(all_: Samples, name: str) -> np.ndarray:
            if name in self.inputs.recordings:
                return np.isin(all_.rows, all_.recordings(name)["sample"])
            return all_.table(name).notna().to_numpy().any(axis=1)

        def any_present(all_: Samples) -> np.ndarray:
            return np.any([present(all_, name) for name in names], axis=0)

        return self.cached(("has", names), any_present)

    def recordings(self, modality: str) -> pd.DataFrame:
        """A row for each usable recording: `sample` (its position here), `id`, `task`, `key`."""
        links, sample = self._links(modality)
        return (
            self.inputs.recordings[modality]
            .iloc[links]
            .assign(sample=sample)
            .reset_index(drop=True)
        )

    def notes(self, step: str) -> list[dict[str, Any]]:
        """A step's notes, row for row with `recordings`."""
        seals, which = self._seals(step)
        notes = self.inputs.remember(("notes", step), lambda: [read_notes(seal) for seal in seals])
        return [notes[file] for file in which[self._links(self.inputs.shelves[step].modality)[0]]]

    def features(self, step: str) -> pd.DataFrame:
        """A step's named features, averaged over each sample's recordings."""

        def average(all_: Samples) -> pd.DataFrame:
            seals, which = self._seals(step)
            stored = self.inputs.remember(("features", step), lambda: feature_rows(seals))
            links, sample = all_._links(self.inputs.shelves[step].modality)
            means = mean_by(sample, stored.to_numpy(float)[which[links]], len(all_))
            return pd.DataFrame(means, columns=stored.columns)

        return self.cached(("mean features", step), average)

    def windows(self, step: str) -> Windows:
        """A step's arrays, window by window."""
        seals, which = self._seals(step)
        stack: Stack = self.inputs.remember(("stack", step), lambda: Stack(seals))
        links, sample = self._links(self.inputs.shelves[step].modality)
        positions, recording = _ranges(stack.starts[which[links]], stack.counts[which[links]])
        return Windows(stack, positions, sample[recording], recording, len(self))

    def cached[Rows: (np.ndarray, pd.DataFrame)](
        self, key: Any, compute: Callable[[Samples], Rows]
    ) -> Rows:
        """These samples' rows of something that is computed once for the whole cohort.

        Each row must depend on its own sample alone, or test people would leak into training.
        """
        everyone = self.inputs.remember(
            ("rows", key, self.task), lambda: compute(self.inputs.samples.only_task(self.task))
        )
        if isinstance(everyone, pd.DataFrame):
            return everyone.iloc[self.rows].reset_index(drop=True)
        return everyone[self.rows]

    def _seals(self, step: str) -> tuple[list[Path], np.ndarray]:
        return self.inputs.remember(("seals", step), lambda: self.inputs.seals(step))

    def _links(self, modality: str) -> tuple[np.ndarray, np.ndarray]:
        """These samples' rows in the cohort's recordings, and the position of each one's sample."""
        recordings = self.inputs.recordings[modality]
        owner = recordings["sample"].to_numpy()
        starts = np.searchsorted(owner, self.rows)
        links, sample = _ranges(starts, np.searchsorted(owner, self.rows, side="right") - starts)
        if self.task is None:
            return links, sample
        wanted = recordings["task"].to_numpy(dtype=object)[links] == self.task
        return links[wanted], sample[wanted]


def _ranges(starts: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ranges end to end, and the number of the range that each element came from."""
    source = np.repeat(np.arange(len(counts)), counts)
    return starts[source] + np.arange(len(source)) - (np.cumsum(counts) - counts)[source], source


def feature_rows(seals: list[Path]) -> pd.DataFrame:
    """Every recording of a study has the same features, since they follow from its layout."""
    names: list[str] = []
    rows = []
    for seal in seals:
        names, values = read_features(seal)
        rows.append(values)
    return pd.DataFrame(np.array(rows).reshape(len(seals), len(names)), columns=names)
