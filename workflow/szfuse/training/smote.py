"""SMOTE for rows too large to hold in memory.

A synthetic row is a blend of two real ones. Run on an identity matrix, imbalanced-learn's SMOTE
returns the blends' weights, so the rows themselves are made only when a batch needs them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
lazy from imblearn.over_sampling import SMOTE
lazy from scipy import sparse
lazy from sklearn.neighbors import NearestNeighbors

from szfuse.training.examples import Batch, Examples

NEIGHBOURS = 5
SKETCH_VALUES = 256


@dataclass(frozen=True)
class Blends:
    """Rows, each `share` of the way from its nearer parent to the other. Real rows have share 0."""

    near: np.ndarray
    far: np.ndarray
    share: np.ndarray

    @classmethod
    def real(cls, rows: np.ndarray) -> Blends:
        return cls(rows, rows, np.zeros(len(rows), np.float32))

    def batch(self, examples: Examples, rows: np.ndarray) -> Batch:
        """Booleans and integers come from the nearer parent."""
        batch = examples.batch(self.near[rows])
        blended = np.flatnonzero(self.share[rows])
        if len(blended):
            share = torch.from_numpy(self.share[rows[blended]])
            places = torch.from_numpy(blended)
            for name, far in examples.batch(self.far[rows[blended]]).items():
                if far.is_floating_point():
                    weight = share.view(-1, *[1] * (far.ndim - 1))
                    near = batch[name].index_select(0, places)
                    batch[name].index_copy_(0, places, near.lerp_(far, weight))
        return batch


def smote(examples: Examples, rows: np.ndarray, labels: np.ndarray, seed: int) -> Blends:
    """The given rows, then synthetic ones to level the classes. One lone row has none to blend with."""
    counts = np.bincount(labels, minlength=2)
    if counts.min() < 2 or counts[0] == counts[1]:
        return Blends.real(rows)
    rare = labels == counts.argmin()
    neighbours = _Neighbours(
        _sketch(examples.take(rows[rare])), min(NEIGHBOURS + 1, int(counts.min()))
    )
    identity = sparse.identity(len(rows), format="csr")
    sampler = SMOTE(k_neighbors=neighbours, random_state=seed % 2**32)
    weights = sparse.csr_matrix(sampler.fit_resample(identity, labels)[0])
    first, last = weights.indptr[:-1], weights.indptr[1:] - 1
    swap = weights.data[last] > weights.data[first]
    near, far = np.where(swap, last, first), np.where(swap, first, last)
    share = (1 - weights.data[near]).astype(np.float32)
    return Blends(rows[weights.indices[near]], rows[weights.indices[far]], share)


def _sketch(examples: Examples) -> np.ndarray:
    """A few standardised values from every input, to measure nearness by."""

    def few(x: torch.Tensor) -> torch.Tensor:
        flat = x.reshape(len(x), -1)
        places = torch.linspace(0, flat.shape[1] - 1, min(SKETCH_VALUES, flat.shape[1]))
        return flat[:, places.long()].float()

    parts = [torch.cat([few(x) for x in batch.values()], 1) for batch in examples.batches(64)]
    values = torch.cat(parts).nan_to_num().numpy()
    return (values - values.mean(0)) / (values.std(0) + 1e-12)


class _Neighbours:
    """Tells SMOTE the neighbours of the rare class's rows, found from their sketches."""

    def __init__(self, sketch: np.ndarray, count: int) -> None:
        self.sketch = sketch
        self.search = NearestNeighbors(n_neighbors=count).fit(sketch)

    def __sklearn_clone__(self) -> _Neighbours:
        return self

    def fit(self, _rows: Any) -> _Neighbours:
        return self

    def kneighbors(self, _rows: Any, **options: Any) -> Any:
        return self.search.kneighbors(self.sketch, **options)

    def kneighbors_graph(self, _rows: Any, **options: Any) -> Any:
        return self.search.kneighbors_graph(self.sketch, **options)
