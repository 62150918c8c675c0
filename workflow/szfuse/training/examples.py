"""What a network learns from: rows that stay on disk until a batch asks for them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import torch

Batch = dict[str, torch.Tensor]


class Rows(Protocol):
    """Anything that gives an array for an array of row numbers, such as an array or `Windows`."""

    def __getitem__(self, rows: Any, /) -> Any: ...


@dataclass(frozen=True)
class Taken:
    """Some rows of an array, repeats allowed: a table's rows laid beside each one's windows."""

    source: Rows
    rows: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        return self.source[self.rows[rows]]


@dataclass(frozen=True)
class Examples:
    """A network's named inputs, row by row. A sample has one row, or one for each window."""

    inputs: Mapping[str, Rows]
    """Floats reach the network as float32; booleans and integers stay as they are."""
    sample: np.ndarray
    """For each row, the position of its sample."""
    augmented: tuple[str, ...] = ()
    """The inputs to augment. Their last axis is time, and in images the one before is frequency."""

    def __len__(self) -> int:
        return len(self.sample)

    def take(self, rows: np.ndarray) -> Examples:
        inputs = {name: Taken(values, rows) for name, values in self.inputs.items()}
        return replace(self, inputs=inputs, sample=self.sample[rows])

    def batch(self, rows: np.ndarray) -> Batch:
        tensors = {name: torch.from_numpy(values[rows]) for name, values in self.inputs.items()}
        return {name: x.float() if x.is_floating_point() else x for name, x in tensors.items()}

    def batches(self, size: int) -> Iterator[Batch]:
        for start in range(0, len(self), size):
            yield self.batch(np.arange(start, min(start + size, len(self))))

    def thinned(self, most: int) -> Examples:
        """At most this many rows, evenly spaced: enough to learn a scale from."""
        return self.take(np.linspace(0, len(self) - 1, min(most, len(self))).astype(int))

    def spaced(self, most: int) -> Examples:
        """At most this many rows of each sample, evenly spaced. A sample's rows must be adjacent."""
        _, starts, counts = np.unique(self.sample, return_index=True, return_counts=True)
        return self.take(np.unique(starts[:, None] + counts[:, None] * np.arange(most) // most))

    def sample_means(self, values: np.ndarray, samples: int) -> np.ndarray:
        """The mean of each sample's rows; NaN for a sample that has none."""
        with np.errstate(invalid="ignore"):
            totals = np.bincount(self.sample, values, samples)
            return totals / np.bincount(self.sample, minlength=samples)


@dataclass(frozen=True)
class Targets:
    """What the trainer is told about each sample, by position."""

    label: np.ndarray
    person: np.ndarray
    site: np.ndarray | None = None
