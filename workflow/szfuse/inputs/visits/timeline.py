"""All people's dates on one line of integers, so that "as of" is a binary search.

A stamp counts days, and people lie further apart on the line than any maximum age or window.
A test of age therefore also keeps one person's rows from another's.
"""

import numpy as np
import pandas as pd

ONE_PERSON = 1 << 22
"""More days than lie between any two dates."""
NEVER = 1 << 60


def stamps(ids: pd.Series, dates: pd.Series, people: pd.Index) -> np.ndarray:
    """Each id must be in `people`, and no date may be blank."""
    days = dates.to_numpy(dtype="datetime64[D]").astype(np.int64)
    return people.get_indexer(pd.Index(ids)).astype(np.int64) * (4 * ONE_PERSON) + days


def count_until(events: np.ndarray, at: np.ndarray) -> np.ndarray:
    """How many of the sorted events lie on or before each stamp."""
    return np.searchsorted(events, at, side="right")


def days_since(events: np.ndarray, at: np.ndarray, max_age: int) -> np.ndarray:
    """Days since the latest event on or before each stamp; NaN if it is older than `max_age`."""
    days = at - np.append(-NEVER, events)[count_until(events, at)]
    return np.where(days <= max_age, days, np.nan)


def days_until(events: np.ndarray, at: np.ndarray) -> np.ndarray:
    """Days until the person's first event after each stamp; NaN if there is none."""
    days = np.append(events, NEVER)[count_until(events, at)] - at
    return np.where(days < ONE_PERSON, days, np.nan)
