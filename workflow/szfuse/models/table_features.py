"""From named inputs to a matrix: text to indicators, imputation, scaling and ANOVA selection."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from szfuse.config.table_models import TableInputs
from szfuse.errors import UserError
from szfuse.inputs.samples import Samples
from szfuse.inputs.tables.headings import matching
from szfuse.store.text import read_json, write_json

ARRAYS = ("mean", "gain", "weight", "slopes", "scores")
MAX_LEVELS = 30
FEW = 5
"""When inputs are balanced, even a small one keeps this many features."""
CLIP = 6.0
"""Values are cut off this many SDs from the training mean, so that one wild cell cannot decide."""


class Feature(NamedTuple):
    input: str
    column: str
    level: str | None = None
    """For a text column, the value that this indicator stands for. It may be a person's own words."""


class TableFeatures:
    """Learns from the samples given to `fit` alone. A missing value becomes the training mean.

    `inputs` are tables' names, `eeg` and `speech`. Features are sorted by input and column, so the
    order of files and columns has no effect.
    """

    def __init__(
        self,
        inputs: Sequence[str],
        select: int | None = None,
        remove_covariates: bool = False,
        balance_inputs: bool = False,
        columns: Sequence[str] | None = None,
    ) -> None:
        self.inputs = sorted(inputs)
        self.columns = tuple(columns or ())
        self.select = select
        self.balance_inputs = balance_inputs
        self.covariates = TableFeatures(["covariates"]) if remove_covariates else None
        self.features: list[Feature] = []
        """What each column of the matrix is."""
        self.mean = self.gain = self.weight = self.slopes = self.scores = np.zeros(0)

    @classmethod
    def of(cls, inputs: Sequence[str], settings: TableInputs) -> Self:
        return cls(
            inputs,
            settings.select,
            settings.remove_covariates,
            settings.balance_inputs,
            settings.columns,
        )

    @property
    def names(self) -> list[str]:
        """`input: column` for each column of the matrix. A text column's indicators share one."""
        return [f"{feature.input}: {feature.column}" for feature in self.features]

    def fit(self, samples: Samples, labels: np.ndarray | None = None) -> np.ndarray:
        """Learn, and give these samples' matrix. Labels are needed only to select."""
        self.features = [*_candidates(samples, name) for name in self.inputs]
        if self.columns:
            wanted = samples.inputs.remember(
                ("matching", self.columns, *self.inputs), self._matching_columns
            )
            self.features = [feature for feature in self.features if feature.column in wanted]
        values = _values(samples, self.features)
        absent = np.isnan(values)
        counts = np.maximum(len(values) - absent.sum(axis=0), 1)
        values[absent] = 0
        self.mean = values.sum(axis=0) / counts
        values -= self.mean
        self.slopes = np.zeros((0, len(self.features)))
        values[absent] = 0
        floor = 1e-9 * (np.abs(self.mean) + _spread(values, counts))
        if self.covariates:
            nuisance = self.covariates.fit(samples)
            self.slopes = np.linalg.lstsq(nuisance, values, rcond=1e-8)[0]
            self.slopes[:, [feature.input == "covariates" for feature in self.features]] = 0
            values -= nuisance @ self.slopes
            values[absent] = 0
        spread = _spread(values, counts)
        self.gain = np.divide(1, spread, out=np.zeros_like(spread), where=spread > floor)
        values *= self.gain
        self.scores = np.zeros(len(spread)) if labels is None else anova(values, labels, counts)
        kept, self.weight = self._choose()
        self.features = [self.features[place] for place in kept.tolist()]
        self.mean, self.gain, self.scores = self.mean[kept], self.gain[kept], self.scores[kept]
        self.slopes = self.slopes[:, kept]
        return values.take(kept, axis=1).clip(-CLIP, CLIP) * self.weight

    def _matching_columns(self) -> set[str]:
        try:
            return matching(self.columns, [feature.column for feature in self.features])
        except UserError as error:
            raise UserError(f"A model's `columns` do not fit its inputs: {error}") from None

    def _choose(self) -> tuple[np.ndarray, np.ndarray]:
        """The places of the features to keep, and their weights, whose mean square is 1."""
        total = len(self.features)
        sizes = [total]
        if self.balance_inputs:
            sizes = list(Counter(feature.input for feature in self.features).values())
        least = FEW if len(sizes) > 1 else 1
        chosen = []
        for places in np.split(np.arange(total), np.cumsum(sizes)[:-1]):
            count = max(round((self.select or total) * len(places) / total), least)
            chosen.append(np.sort(places[np.argsort(-self.scores[places], kind="stable")[:count]]))
        counts = np.array([len(places) for places in chosen])
        return np.concatenate(chosen), np.repeat(np.sqrt(counts.mean() / counts), counts)

    def transform(self, samples: Samples) -> np.ndarray:
        values = _values(samples, self.features) - self.mean
        if self.covariates:
            values -= self.covariates.transform(samples) @ self.slopes
        values[np.isnan(values)] = 0
        return (values * self.gain).clip(-CLIP, CLIP) * self.weight

    def save(self, path: Path) -> None:
        """Write one JSON file."""
        write_json(path, self._state(), indent=None)

    def load(self, path: Path) -> Self:
        return self._restore(read_json(path))

    def _state(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in ARRAYS}
        covariates = self.covariates and self.covariates._state()
        return {"features": self.features, "arrays": arrays, "covariates": covariates}

    def _restore(self, state: dict[str, Any]) -> Self:
        self.features = [Feature(*feature) for feature in state["features"]]
        for name in ARRAYS:
            setattr(self, name, np.array(state["arrays"][name]))
        nuisance = state["covariates"]
        self.covariates = nuisance and TableFeatures(["covariates"])._restore(nuisance)
        return self


def anova(centred: np.ndarray, labels: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each column's F statistic between two classes, given how many of its values were measured."""
    contrast = labels - labels.mean()
    between = (contrast @ centred) ** 2 / max(contrast @ contrast, 1e-12)
    within = np.einsum("ij,ij->j", centred, centred) - between
    return np.maximum(counts - 2, 1) * between / np.maximum(within, 1e-9)


def _spread(centred: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->j", centred, centred) / counts)


def _frame(samples: Samples, name: str) -> pd.DataFrame:
    is_recording = name in samples.inputs.recordings
    return samples.features(f"{name}_features") if is_recording else samples.table(name)


class _Columns(NamedTuple):
    numbers: list[Feature]
    places: dict[str, int]
    """Where each column of numbers is in the input's matrix."""
    text: list[str]


def _columns(samples: Samples, name: str) -> _Columns:
    def describe() -> _Columns:
        kinds = _frame(samples.take([0]), name).dtypes
        numeric = sorted(key for key, kind in kinds.items() if pd.api.types.is_numeric_dtype(kind))
        places = {column: place for place, column in enumerate(numeric)}
        text = sorted(column for column in kinds.index if column not in places)
        return _Columns([Feature(name, column) for column in numeric], places, text)

    return samples.inputs.remember(("columns", name), describe)


def _candidates(samples: Samples, name: str) -> list[Feature]:
    """Every column of numbers, and the values of each text column that several people share."""
    columns = _columns(samples, name)
    features = list(columns.numbers)
    for column in columns.text:
        owners = set(zip(_words(samples, name, column), samples.groups.tolist(), strict=True))
        counts = Counter(word for word, _ in owners if word)
        shared = sorted((-count, word) for word, count in counts.items() if count > 1)
        levels = sorted(word for _, word in shared[:MAX_LEVELS]) or [""]
        features += [Feature(name, column, level) for level in levels]
    return features


def _values(samples: Samples, features: list[Feature]) -> np.ndarray:
    """A new matrix, with NaN where a value is missing."""
    blocks = []
    for (name, is_number), run in groupby(features, lambda item: (item.input, item.level is None)):
        if is_number:
            blocks.append(_numbers(samples, name, [feature.column for feature in run]))
            continue
        for _, column, level in run:
            words = _words(samples, name, column)
            blocks.append(np.where(words == "", np.nan, words == level)[:, None])
    return np.hstack(blocks)


def _numbers(samples: Samples, name: str, columns: list[str]) -> np.ndarray:
    places = _columns(samples, name).places

    def matrix(everyone: Samples) -> np.ndarray:
        values = np.ascontiguousarray(_frame(everyone, name)[list(places)].to_numpy(float))
        return np.where(np.isfinite(values), values, np.nan)

    try:
        wanted = [places[column] for column in columns]
    except KeyError as error:
        raise _lacking(name, error.args[0], "numbers") from None
    values = samples.cached(("numbers", name), matrix)
    return values if len(wanted) == len(places) else values.take(wanted, axis=1)


def _words(samples: Samples, name: str, column: str) -> np.ndarray:
    """A text column in lower case, with empty text where it is missing."""

    def spell(everyone: Samples) -> np.ndarray:
        frame = _frame(everyone, name)
        if column not in frame:
            raise _lacking(name, column, "text")
        cells = ("" if pd.isna(cell) else cell for cell in frame[column])
        # Among a few new people, a text column may happen to hold only numbers.
        spelled = [f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in cells]
        return np.array([word.casefold() for word in spelled], dtype=object)

    return samples.cached(("words", name, column), spell)


def _lacking(name: str, column: str, kind: str) -> UserError:
    return UserError(
        f"The model needs {kind} in column '{column}' of '{name}'. "
        "Give the table the columns that the model was trained on; their cells may be empty."
    )
