"""Who trains on which rows, and how much each row counts. Pooled training is a single site."""

import math
from dataclasses import dataclass, replace

import numpy as np

from szfuse.training.examples import Examples, Targets
from szfuse.training.smote import Blends, smote
lazy from szfuse.config.training import Training


@dataclass(frozen=True)
class Site:
    """The rows that one optimiser sees, real and synthetic."""

    rows: Blends
    sample: np.ndarray
    weight: np.ndarray
    """Each row's weight in the loss."""
    quota: np.ndarray
    """For each row, how many of its sample's rows an epoch draws."""
    share: float
    """The site's share of the people."""

    @property
    def chance(self) -> np.ndarray:
        """Each row's chance of being drawn."""
        return self.quota / np.bincount(self.sample)[self.sample]

    def draw(self, random: np.random.Generator) -> np.ndarray:
        """One epoch's rows, shuffled."""
        order = np.lexsort((random.random(len(self.sample)), self.sample))
        grouped = self.sample[order]
        rank = np.arange(len(order)) - np.searchsorted(grouped, grouped)
        return random.permutation(order[rank < self.quota[order]])


def make_sites(
    examples: Examples, targets: Targets, settings: Training, seed: int
) -> tuple[list[Site], float]:
    """The sites, and the log odds that SMOTE and class weights add to the positive class."""
    federated = settings.federated and targets.site is not None
    place = np.asarray(targets.site)[examples.sample] if federated else np.zeros(len(examples))
    sites = [
        _site(examples, np.flatnonzero(place == name), targets, settings, seed)
        for name in np.unique(place)
    ]
    mass = np.sum(
        [np.bincount(targets.label[site.sample], site.weight * site.chance, 2) for site in sites], 0
    )
    factor = _class_factors(mass, settings.class_weight)
    people = sum(site.share for site in sites)
    for number, site in enumerate(sites):
        weight = site.weight * factor[targets.label[site.sample]]
        weight = (weight / np.average(weight, weights=site.chance)).astype(np.float32)
        sites[number] = replace(site, weight=weight, share=site.share / people)
    real = np.bincount(targets.label[np.unique(examples.sample)], minlength=2)
    if not real.all():
        return sites, 0.0
    gain = mass * factor / real
    return sites, math.log(gain[1] / gain[0])


def _site(
    examples: Examples, rows: np.ndarray, targets: Targets, settings: Training, seed: int
) -> Site:
    """Samples count equally, however long their recordings. Synthetic rows count as real ones do."""
    real = examples.sample[rows]
    blends = (
        smote(examples, rows, targets.label[real], seed) if settings.smote else Blends.real(rows)
    )
    sample = examples.sample[blends.near]
    windows, with_synthetic = np.bincount(real)[sample], np.bincount(sample)[sample]
    drawn = np.minimum(windows, settings.windows_per_epoch or windows)
    quota = np.round(drawn * with_synthetic / windows).astype(int)
    return Site(blends, sample, 1 / drawn, quota, len(np.unique(targets.person[real])))


def _class_factors(mass: np.ndarray, class_weight: str | float) -> np.ndarray:
    if class_weight == "none" or not mass.all():
        return np.ones(2)
    if class_weight == "balanced":
        return 1 / mass
    return np.array([1 - float(class_weight), float(class_weight)])
