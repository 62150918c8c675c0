"""What was known at each visit. `at` holds the visits' stamps, sorted, the dropped visits too:
whether a visit is dropped depends on the future, so it must not shape another's inputs."""

import numpy as np
import pandas as pd

from szfuse.config.relapse import Visits
from szfuse.inputs.visits.timeline import count_until, days_since

LAGS = (1, 2)
RELAPSE_COLUMNS = ("relapses_before", "relapses_in_last_year", "days_since_relapse")
_MILLIONTHS = 1_000_000


def earlier(column: str, lag: int) -> str:
    """The history's heading for a column's value `lag` visits before."""
    return f"{column}_{lag}_back"


def week(number: int) -> str:
    """The heading of a week's mean sentiment. Week 1 ends on the visit's day."""
    return f"sentiment_week_{number}"


def carried_forward(values: pd.DataFrame, at: np.ndarray, settings: Visits) -> pd.DataFrame:
    """Fill each blank with the person's latest value, while it is young enough."""
    rows = np.arange(len(values))
    filled = {}
    for name, column in values.items():
        max_age = settings.column_max_age_days.get(str(name), settings.max_age_days)
        source = np.maximum.accumulate(np.where(column.notna(), rows, 0))
        filled[name] = column.iloc[source].set_axis(values.index).where(at - at[source] <= max_age)
    return pd.DataFrame(filled, index=values.index)


def earlier_visits(values: pd.DataFrame, at: np.ndarray, max_age: int) -> pd.DataFrame:
    """How many visits came before, how long ago, and the numbers of the last two."""
    gaps = {lag: pd.Series(at, index=values.index).diff(lag) for lag in LAGS}
    counts = {
        "visits_before": (np.arange(len(at)) - count_until(at, at - max_age - 1)).astype(float),
        "days_since_visit": gaps[1].where(gaps[1] <= max_age),
    }
    numbers = values.select_dtypes("number")
    lagged = [
        numbers.shift(lag)
        .where(gaps[lag] <= max_age, axis=0)
        .set_axis([earlier(name, lag) for name in numbers.columns], axis=1)
        for lag in LAGS
    ]
    return pd.concat([pd.DataFrame(counts, index=values.index), *lagged], axis=1)


def earlier_relapses(starts: np.ndarray | None, at: np.ndarray, max_age: int) -> pd.DataFrame:
    """Uses first days alone: a relapse's end may lie after the visit. None means unknown."""
    if starts is None:
        return pd.DataFrame(np.nan, index=range(len(at)), columns=list(RELAPSE_COLUMNS))
    known = count_until(starts, at)
    counts = [known - count_until(starts, at - age - 1) for age in (max_age, min(max_age, 365))]
    columns = [*counts, days_since(starts, at, max_age)]
    return pd.DataFrame(dict(zip(RELAPSE_COLUMNS, columns, strict=True)), dtype=float)


def weekly_sentiment(
    entries: np.ndarray, scores: np.ndarray, at: np.ndarray, max_age: int
) -> pd.DataFrame:
    """Mean sentiment in each week before the visit, and over them all. `entries` is sorted."""
    # Integer sums: a running sum of floats would carry other people's rounding into each mean.
    totals = np.append(0, np.cumsum(np.rint(scores * _MILLIONTHS).astype(np.int64)))

    def mean(youngest: int, oldest: int) -> np.ndarray:
        last, first = count_until(entries, at - youngest), count_until(entries, at - oldest - 1)
        count = np.where(last > first, last - first, np.nan)
        return (totals[last] - totals[first]) / count / _MILLIONTHS

    weeks = {
        week(number): mean(age, min(age + 6, max_age - 1))
        for number, age in enumerate(range(0, max_age, 7), start=1)
    }
    return pd.DataFrame({"sentiment": mean(0, max_age - 1), **weeks})
