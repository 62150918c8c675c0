"""A table of fixed rules. The training people say only how likely the outcome is at each level."""

import operator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from szfuse.config.base import suggest
from szfuse.config.rule_table import Condition, RuleTableSettings
from szfuse.errors import UserError
from szfuse.inputs.samples import Samples
from szfuse.models.base import Context, Model
from szfuse.store.text import read_json, write_json

COMPARISONS = {
    "at_least": operator.ge,
    "above": operator.gt,
    "at_most": operator.le,
    "below": operator.lt,
}
TIE_BREAK = 1e-5
"""Keeps levels of equal risk in the rules' order, so that a threshold can part them."""


class RuleTable(Model[RuleTableSettings]):
    probabilities: np.ndarray
    """For each level, highest first, and last for a sample whose cells are all blank."""

    def fit(self, samples: Samples, labels: np.ndarray, context: Context) -> None:
        names, level, overall = self.settings.levels, self.levels(samples), labels.mean()
        count = np.bincount(level, minlength=len(names) + 1)[:-1]
        positive = np.bincount(level, labels, len(names) + 1)[:-1]
        rates = (positive + overall) / (count + 1)  # one imagined sample keeps a rare level sane
        falling = isotonic_regression(rates, weights=count + 1, increasing=False).x
        spread = (1 - TIE_BREAK) * falling + TIE_BREAK * np.linspace(1, 0, len(names))
        self.probabilities = np.append(spread, overall)
        lowest = self.settings.alert_from or names[max(len(names) // 2 - 1, 0)]
        self.threshold = float(spread[names.index(lowest)])
        self.learned = {
            "level_probability": dict(zip(names, spread.tolist(), strict=True)),
            "level_share": dict(zip(names, (count / len(labels)).tolist(), strict=True)),
        }

    def predict(self, samples: Samples) -> np.ndarray:
        return self.probabilities[self.levels(samples)]

    def levels(self, samples: Samples) -> np.ndarray:
        """Each sample's place among the levels; one past the last if nothing is known of it."""
        names, cells = self.settings.levels, self._cells(samples)
        holds = [
            np.sum([_passes(cells[name], test) for name, test in rule.when.items()], axis=0)
            >= (rule.need or len(rule.when))
            for rule in self.settings.rules
        ]
        places = [names.index(rule.level) for rule in self.settings.rules]
        blank = np.all([column.isna() for column in cells.values()], axis=0)
        return np.select([blank, *holds], [len(names), *places], len(names) - 1)

    def save(self, folder: Path) -> None:
        write_json(folder / "levels.json", self.probabilities)

    def load(self, folder: Path) -> None:
        self.probabilities = np.array(read_json(folder / "levels.json"))

    def _cells(self, samples: Samples) -> dict[str, pd.Series]:
        tables = {name: samples.table(name) for name in self.inputs}
        places = [(name, column) for name, table in tables.items() for column in table]
        cells = {}
        for name in self.settings.names:
            heading = self.settings.columns.get(name, name)
            found = [place for place in places if heading in (place[1], ".".join(place))]
            if not found:
                raise UserError(
                    f"rule_table: no table has a column '{heading}'."
                    f" {suggest(heading, [column for _, column in places])} Give your own `rules`,"
                    f" or your heading under `columns`: {{{name}: ...}}."
                )
            if len(found) > 1:
                choices = " or ".join(".".join(place) for place in found)
                raise UserError(f"rule_table: several tables have '{heading}'. Write {choices}.")
            cells[name] = tables[found[0][0]][found[0][1]]
        return cells


def _passes(cells: pd.Series, condition: Condition) -> np.ndarray:
    tests = condition.model_dump(exclude_none=True)
    passed = cells.notna()
    numeric = pd.api.types.is_numeric_dtype(cells)
    if (words := tests.pop("one_of", None)) is not None:
        if numeric:
            passed &= cells.isin(pd.to_numeric(pd.Series(words), errors="coerce"))
        else:
            passed &= cells.str.casefold().isin([word.casefold() for word in words])
    if tests and not numeric:
        raise UserError(
            f"rule_table: the column '{cells.name}' holds words. Test it with `one_of`."
        )
    for test, limit in tests.items():
        passed &= COMPARISONS[test](cells, limit)
    return passed.to_numpy()
