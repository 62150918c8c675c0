"""From many learners' scores to one calibrated probability."""

from dataclasses import dataclass

import numpy as np

from szfuse.stats.mixture import weighted_mean
from szfuse.stats.ridge import fit_logistic, sigmoid

# How far learners' true separations are expected to differ. With few people, the estimates are
# noisier than this, so all learners get nearly the same say.
SPREAD = 0.3
LEAST_SEPARATION = 0.05
USUAL_SLOPE, LEAST_SLOPE, SLOPE_VARIANCE = 1.0, 0.1, 0.25


@dataclass
class Blend:
    """Scores are [sample, learner], NaN where a sample lacks the learner's input.

    Learners of one input are averaged, since they repeat each other. Inputs are added as
    independent evidence, so one that is absent adds nothing, and its absence tells nothing.
    """

    source: np.ndarray
    """The number of each learner's input."""
    middle: np.ndarray
    scale: np.ndarray
    separation: np.ndarray
    """The distance between the classes' mean scores, in SDs."""
    line: np.ndarray
    """The slope and intercept from summed evidence to log odds."""

    @classmethod
    def learn(
        cls, unseen: np.ndarray, labels: np.ndarray, groups: np.ndarray, source: np.ndarray
    ) -> Blend:
        """From scores that were made without each sample's own person."""
        means = np.array([np.nanmean(unseen[labels == label], axis=0) for label in (0, 1)])
        scale = np.sqrt(np.nanmean((unseen - means[labels]) ** 2, axis=0)) + 1e-12
        measured = (means[1] - means[0]) / scale
        known = ~np.isnan(unseen)
        people = [
            [len(np.unique(groups[has & (labels == label)])) for has in known.T] for label in (0, 1)
        ]
        trust = SPREAD**2 / (SPREAD**2 + (1 / np.array(people)).sum(axis=0))
        separation = np.maximum(trust * measured + (1 - trust) * measured.mean(), LEAST_SEPARATION)
        blend = cls(source, means.mean(axis=0), scale, separation, np.zeros(2))

        total = np.nansum(blend.evidence(unseen), axis=1)
        change, _ = fit_logistic(total[:, None], labels, SLOPE_VARIANCE, USUAL_SLOPE * total)
        slope = max(USUAL_SLOPE + change[0], LEAST_SLOPE)
        blend.line[:] = slope, fit_logistic(np.empty((len(labels), 0)), labels, 1, slope * total)[1]
        return blend

    def evidence(self, scores: np.ndarray) -> np.ndarray:
        """Each input's log likelihood ratio, as [sample, input]."""
        ratios = self.separation * (scores - self.middle) / self.scale
        inputs = [self.source == number for number in np.unique(self.source)]
        return np.column_stack(
            [weighted_mean(ratios[:, own], self.separation[own]) for own in inputs]
        )

    def probability(self, evidence: np.ndarray) -> np.ndarray:
        return sigmoid(np.polyval(self.line, np.nansum(evidence, axis=1)))
