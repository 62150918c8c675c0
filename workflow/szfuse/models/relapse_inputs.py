"""A visit's tables and EEG, sorted into the branches of the relapse network."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

import numpy as np

from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.inputs.visits.as_of import LAGS, earlier
from szfuse.inputs.windows import Windows
from szfuse.models.table_features import Feature

NO_WINDOW = -1


def branch_columns(features: list[Feature], settings: RelapseFusionSettings) -> dict[str, list]:
    """Each branch's places among the features. `earlier` has a list for each lag.

    Leaving out an input also leaves out its values at earlier visits.
    """

    def branch(feature: Feature) -> str:
        if feature.input in ("history", "journals"):
            return feature.input
        heading = feature.column.casefold()
        matches = any(fnmatchcase(heading, pattern.casefold()) for pattern in settings.adherence)
        return "adherence" if feature.input == "visits" and matches else "clinical"

    place = {feature: number for number, feature in enumerate(features)}
    lagged = {
        feature: [place[Feature("history", earlier(feature.column, lag))] for lag in LAGS]
        for feature in features
        if feature.input == "visits" and feature.level is None
    }
    elsewhere = {*numbers for numbers in lagged.values()}
    elsewhere.add(place.get(Feature("journals", "sentiment"), -1))  # the network weighs the weeks
    columns: dict[str, list] = {}
    for feature, number in place.items():
        if number not in elsewhere and branch(feature) not in settings.without:
            columns.setdefault(branch(feature), []).append(number)
    kept = [numbers for item, numbers in lagged.items() if branch(item) not in settings.without]
    if kept and settings.autoregressive and "history" not in settings.without:
        columns["earlier"] = np.transpose(kept).tolist()
    return columns


@dataclass(frozen=True)
class PaddedWindows:
    """Each visit's windows, and one window of zeros for a visit that has none."""

    windows: Windows
    source: np.ndarray
    """For each row, its window, or `NO_WINDOW`."""
    sample: np.ndarray

    @classmethod
    def of(cls, windows: Windows) -> PaddedWindows:
        counts = np.bincount(windows.sample, minlength=windows.samples)
        sample = np.repeat(np.arange(len(counts)), counts.clip(1))
        source = np.full(len(sample), NO_WINDOW)
        source[counts[sample] > 0] = np.arange(len(windows))
        return cls(windows, source, sample)

    def __getitem__(self, rows: np.ndarray) -> np.ndarray:
        source = self.source[rows]
        result = np.zeros((len(source), *self.windows.shape), np.float32)
        result[source != NO_WINDOW] = self.windows[source[source != NO_WINDOW]]
        return result
