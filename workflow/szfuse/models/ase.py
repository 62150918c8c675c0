"""Age, sex and education as numbers, with gaps in education filled without the label."""

from pathlib import Path

import numpy as np
import pandas as pd

from szfuse.config.speech_models import Ase
from szfuse.inputs.samples import Inputs, Samples
from szfuse.models.table_features import TableFeatures
from szfuse.store.text import read_json, write_json

ROLES = ["age", "sex", "education"]


class AseFeatures:
    """Learns from the samples given to `fit` alone."""

    def __init__(self, columns: Ase) -> None:
        self.columns = columns
        self.donors = pd.DataFrame(columns=ROLES)
        """The training people whose years of education are known."""
        self.encoder = TableFeatures(["covariates"])

    def fit(self, samples: Samples) -> np.ndarray:
        people = _comparable(self._table(samples))[~samples.frame["id"].duplicated()]
        self.donors = people.dropna(subset="education").sort_values(ROLES)
        return self.encoder.fit(self._filled(samples))

    def transform(self, samples: Samples) -> np.ndarray:
        return self.encoder.transform(self._filled(samples))

    def save(self, folder: Path) -> None:
        write_json(folder / "donors.json", self.donors.to_dict("list"), indent=None)
        self.encoder.save(folder / "ase.json")

    def load(self, folder: Path) -> None:
        self.donors = pd.DataFrame(read_json(folder / "donors.json"))
        self.encoder.load(folder / "ase.json")

    def _table(self, samples: Samples) -> pd.DataFrame:
        covariates = samples.covariates.rename(columns=str.casefold)
        named = self.columns.model_dump(exclude_none=True)
        return pd.DataFrame({role: covariates[name.casefold()] for role, name in named.items()})

    def _filled(self, samples: Samples) -> Samples:
        table = self._table(samples)
        if len(self.donors):
            table["education"] = fill_education(_comparable(table), self.donors)
        return Inputs(samples.frame, {"covariates": table}).samples


def fill_education(people: pd.DataFrame, donors: pd.DataFrame) -> np.ndarray:
    """A gap takes the mean of the donors of the same sex who are fewest whole years apart in age.

    If no donor shares the sex, or the age is unknown, that condition is dropped.
    """
    years = people["education"].to_numpy(float, copy=True)
    for row in np.flatnonzero(np.isnan(years)):
        person = people.iloc[row]
        alike = donors[donors["sex"] == person["sex"]] if person["sex"] else donors
        alike = alike if len(alike) else donors
        apart = np.ceil((alike["age"] - person["age"]).abs()).fillna(np.inf)
        years[row] = alike["education"][apart == apart.min()].mean()
    return years


def _comparable(table: pd.DataFrame) -> pd.DataFrame:
    """All three roles: age and education as numbers, if they are such, and sex as plain text."""
    table = table.reindex(columns=ROLES)
    numbers = {role: pd.to_numeric(table[role], errors="coerce") for role in ("age", "education")}
    sex = ["" if pd.isna(cell) else str(cell).casefold() for cell in table["sex"]]
    return table.assign(**numbers, sex=sex)
