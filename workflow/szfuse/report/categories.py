"""Users' values as public categories. Rare or long ones could identify someone, so they are pooled."""

from itertools import pairwise

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE

OTHER = "(other)"
MAX_LETTERS = 40
MAX_LEVELS = 30


def is_category(values: pd.Series) -> bool:
    """Text, or a number that codes at most two things."""
    return not pd.api.types.is_numeric_dtype(values) or values.nunique() <= 2


def categories(values: pd.Series, people: pd.Series) -> pd.Series:
    """The values that are short and shared by several people; `OTHER` for the rest."""
    numeric = pd.api.types.is_float_dtype(values)
    text = values.astype(object).map("{:g}".format if numeric else str, na_action="ignore")
    text = text.where(text != "")
    shared = people.groupby(text).nunique().sort_values(ascending=False, kind="stable")
    public = [level for level, n in shared.items() if n >= MIN_PEOPLE and len(level) <= MAX_LETTERS]
    named = sorted(set(public[:MAX_LEVELS]) - {OTHER})
    pooled = text.where(text.isin(named) | text.isna(), OTHER)
    return pooled.astype(pd.CategoricalDtype([*named, OTHER])).cat.remove_unused_categories()


def bands(values: pd.Series) -> pd.Series:
    """About thirds of a number's values, cut at round figures."""
    thirds = values.quantile([1 / 3, 2 / 3])
    digits = 0 if values.std() >= 1 else 1 - int(np.floor(np.log10(values.std())))
    edges = np.unique(thirds.round(digits))
    middle = [f"{low:g} to under {high:g}" for low, high in pairwise(edges)]
    names = [f"under {edges[0]:g}", *middle, f"{edges[-1]:g} and over"]
    cut = pd.cut(values, [-np.inf, *edges, np.inf], right=False, labels=names)
    return cut.cat.remove_unused_categories()
