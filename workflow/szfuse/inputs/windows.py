"""The windows of many recordings, read as if they were one array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from szfuse.store.products import read_array, read_notes

IN_MEMORY_BYTES = 600 * 2**20
OPEN_FILES = 128


class Stack:
    """One step's arrays, end to end. A small stack is held in memory, a large one stays on disk."""

    def __init__(self, seals: Sequence[Path]) -> None:
        self._open = lru_cache(OPEN_FILES)(lambda file: read_array(seals[file]))
        self.counts = np.array([len(self._open(file)) for file in range(len(seals))], dtype=int)
        self.starts = np.cumsum(self.counts) - self.counts
        self.notes = read_notes(seals[0]) if seals else {}
        first = self._open(0) if seals else np.empty(0, np.float32)
        self.shape, self.dtype = first.shape[1:], first.dtype
        self._whole = None
        if self.counts.sum() * first[:1].nbytes <= IN_MEMORY_BYTES:
            self._whole = np.empty((self.counts.sum(), *self.shape), self.dtype)
            for file, start in enumerate(self.starts):
                self._whole[start : start + self.counts[file]] = self._open(file)
            self._open.cache_clear()

    def gather(self, positions: np.ndarray) -> np.ndarray:
        if self._whole is not None:
            return self._whole[positions]
        files = np.searchsorted(self.starts, positions, side="right") - 1
        result = np.empty((len(positions), *self.shape), self.dtype)
        for file in np.unique(files):
            wanted = files == file
            result[wanted] = self._open(int(file))[positions[wanted] - self.starts[file]]
        return result


@dataclass(frozen=True)
class Windows:
    """Some samples' windows, ordered by sample, recording and time.

    Steps that follow the same step have the same windows in the same order.
    """

    stack: Stack
    positions: np.ndarray
    sample: np.ndarray
    """For each window, the position of its sample."""
    recording: np.ndarray
    """For each window, its row in `Samples.recordings`."""
    samples: int

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, windows: np.ndarray | slice) -> np.ndarray:
        """A new array of these windows, in the type that the step stored."""
        return self.stack.gather(self.positions[windows])

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of one window."""
        return self.stack.shape

    @property
    def notes(self) -> dict[str, Any]:
        """One recording's notes, for what all share, such as an image's axes."""
        return self.stack.notes

    def mean_by_sample(self, values: np.ndarray) -> np.ndarray:
        """The mean of per-window values for each sample; NaN for one without windows."""
        return mean_by(self.sample, values, self.samples)


def mean_by(owner: np.ndarray, values: np.ndarray, owners: int) -> np.ndarray:
    """The mean of each owner's rows, skipping NaN. `owner` must be sorted."""
    result = np.full((owners, *values.shape[1:]), np.nan)
    if len(owner):
        present, starts = np.unique(owner, return_index=True)
        known = ~np.isnan(values)
        totals = np.add.reduceat(np.where(known, values, 0), starts, dtype=float)
        with np.errstate(invalid="ignore"):
            result[present] = totals / np.add.reduceat(known, starts, dtype=float)
    return result
