"""The one splitter. It deals out groups (people or families), never windows or visits."""

from collections.abc import Sequence

import numpy as np

Seed = int | Sequence[int]
Split = tuple[np.ndarray, np.ndarray]


def _shuffled_groups(
    labels: np.ndarray, groups: np.ndarray, seed: Seed, strata: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The groups sorted by class and stratum, else at random; their classes; each sample's group.

    A group with any positive sample counts as positive.
    """
    _, first, member = np.unique(groups, return_index=True, return_inverse=True)
    positive = np.bincount(member, weights=labels) > 0
    keys = [np.random.default_rng(seed).random(len(first))]
    keys += [] if strata is None else [strata[first]]
    return np.lexsort([*keys, positive]), positive, member


def fold_numbers(
    labels: np.ndarray, groups: np.ndarray, folds: int, seed: Seed, strata: np.ndarray | None = None
) -> np.ndarray:
    """Each sample's fold. Folds differ by at most one group, in all and in each class."""
    order, _, member = _shuffled_groups(labels, groups, seed, strata)
    fold = np.empty(len(order), dtype=int)
    fold[order] = np.arange(len(order)) % folds
    return fold[member]


def folds_of(numbers: np.ndarray) -> list[Split]:
    """The training and test positions of each fold."""
    return [
        (np.flatnonzero(numbers != k), np.flatnonzero(numbers == k)) for k in np.unique(numbers)
    ]


def inner_folds(labels: np.ndarray, groups: np.ndarray, folds: int, seed: Seed) -> list[Split]:
    """Up to `folds` splits whose training sides hold both classes; none if groups are too few."""
    splits = folds_of(fold_numbers(labels, groups, folds, seed))
    whole = all(len(np.unique(labels[train])) == 2 for train, _ in splits)
    return splits if whole else []


def holdout(labels: np.ndarray, groups: np.ndarray, share: float, seed: Seed) -> Split:
    """Hold out a share of the groups, rounded up, with the classes in proportion.

    Each class of two or more groups is on both sides, and a lone group stays in training.
    """
    order, positive, member = _shuffled_groups(labels, groups, seed)
    total = int(np.ceil(share * len(order) - 1e-9))
    positives = round(total * positive.mean())
    held = np.zeros(len(order), dtype=bool)
    for label, count in ((False, total - positives), (True, positives)):
        members = order[positive[order] == label]
        held[members[: max(0, min(max(count, 1), len(members) - 1))]] = True
    return np.flatnonzero(~held[member]), np.flatnonzero(held[member])
