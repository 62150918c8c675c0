"""A simulated follow-up study whose hazard of relapse is known.

Symptoms, adherence, mood and EEG slowing drift from visit to visit. With the trend of symptoms,
earlier relapses and extra contact, they set the hazard until the next visit. Two columns are
decoys: `bprs_total` rises only after a relapse, and `engagement` falls only before dropping out.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

lazy from szfuse.datasets.simulated_eeg import write_recording

FIRST_DAY = np.datetime64("2021-01-04")
BASE_HAZARD = 1 / 1100
"""Relapses a day, for a person with no risk factor."""
LOG_HAZARD_RATIOS = {
    "symptoms": 0.7,
    "trend": 0.5,
    "adherence": -0.75,
    "mood": -0.7,
    "slowing": 0.7,
    "relapsed": 0.9,
    "contact": -0.4,
}
PERSISTENCE = 0.9
PHRASES = (
    "Could not sleep and felt watched. An awful week.",
    "Tired and worried most days.",
    "An ordinary week, no better and no worse.",
    "Went for a walk and enjoyed it.",
    "Saw my friends and felt calm and happy.",
)


@dataclass(frozen=True)
class _Course:
    """Everyone's life had nobody left. Arrays are people x visits; days count from `FIRST_DAY`."""

    days: np.ndarray
    states: dict[str, np.ndarray]
    hazard: np.ndarray
    since_relapse: np.ndarray
    relapses: pd.DataFrame


def write(
    folder: Path,
    people: int,
    effect: float,
    rng: np.random.Generator,
    *,
    eeg: bool = False,
    visits: int = 12,
    dropout: float = 0.25,
    eeg_every: int = 3,
    eeg_seconds: float = 12.0,
) -> pd.DataFrame:
    """Write a raw folder, and return the truth at each visit, which no file holds.

    `effect` scales every log hazard ratio: at 0, all have the same risk. `dropout` is the share who
    leave early, at random. The truth has `id`, `date`, `hazard` (a day) and `days_to_relapse`,
    whether or not the person stayed long enough for the relapse to be recorded.
    """
    ids = np.array([f"p{number:04d}" for number in range(1, people + 1)])
    north = rng.random(people) < 0.7
    course = _course(north, visits + 4, effect, eeg, rng)
    leaves = rng.random(people) < dropout
    first, last = course.days[:, 0], course.days[:, -1]
    last_seen = np.where(leaves, rng.integers(first, last), last)
    attended = (course.days <= last_seen[:, None]) & (np.arange(visits + 4) < visits)
    person, visit = np.nonzero(attended)
    day = course.days[attended]
    keys = pd.DataFrame({"id": ids[person], "date": _dates(day)})
    states = {name: values[attended] for name, values in course.states.items()}
    leaving = leaves[person] & (last_seen[person] - day < 180)
    recorded = course.relapses[course.relapses["start"] <= last_seen[course.relapses["person"]]]
    tables = {
        "participants": {
            "id": ids,
            "site": np.where(north, "north", "south"),
            "age": rng.integers(18, 60, people),
            "sex": rng.choice(["female", "male"], people),
            "last_seen": _dates(last_seen),
        },
        "visits": keys.join(_measures(states, course.since_relapse[attended], leaving, rng)),
        "relapses": {
            "id": ids[recorded["person"]],
            "date": _dates(recorded["start"].to_numpy()),
            "end": _dates(recorded["end"].to_numpy()),
        },
        "journals": _journals(keys, states["mood"], rng),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv", index=False, lineterminator="\n")
    if eeg:
        recordings = keys.assign(person=person, slowing=states["slowing"])[visit % eeg_every == 0]
        _write_eeg(folder / "eeg", recordings, eeg_seconds, rng)
    upcoming = _days_to_relapse(person, day, course.relapses)
    return keys.assign(hazard=course.hazard[attended], days_to_relapse=upcoming)


def _course(
    north: np.ndarray, steps: int, effect: float, eeg: bool, rng: np.random.Generator
) -> _Course:
    people = len(north)
    gaps = rng.integers(27, 36, (people, steps))
    days = rng.integers(30, 210, (people, 1)) + gaps.cumsum(axis=1) - gaps
    states = {name: _drift(people, steps, rng) for name in ("symptoms", "adherence", "mood")}
    states["symptoms"] += np.where(north, -0.1, 0.25)[:, None]
    states["trend"] = np.diff(states["symptoms"], prepend=states["symptoms"][:, :1])
    states["slowing"] = _drift(people, steps, rng) * eeg
    states["contact"] = (rng.random((people, steps)) < 0.3).astype(float)
    states["relapsed"] = np.zeros((people, steps))
    hazard, since = np.empty((2, people, steps))
    began, ended = np.full((2, people), -np.inf)
    relapses = []
    for step in range(steps):
        today = days[:, step]
        since[:, step] = today - began
        states["relapsed"][:, step] = np.isfinite(began)
        risk = sum(ratio * states[name][:, step] for name, ratio in LOG_HAZARD_RATIOS.items())
        hazard[:, step] = BASE_HAZARD * np.exp(effect * risk)
        start = np.maximum(today, ended) + np.ceil(rng.exponential(1 / hazard[:, step]))
        who = np.flatnonzero(start <= today + gaps[:, step])
        # A relapse outlasts the gap between visits, so a gap holds at most one.
        began[who], ended[who] = start[who], start[who] + rng.integers(35, 50, len(who))
        relapses.append(np.column_stack([who, began[who], ended[who]]).astype(int))
    table = pd.DataFrame(np.concatenate(relapses), columns=["person", "start", "end"])
    return _Course(days, states, hazard, since, table.sort_values(["person", "start"]))


def _drift(people: int, steps: int, rng: np.random.Generator) -> np.ndarray:
    """A first-order autoregression with mean 0 and variance 1."""
    values = rng.standard_normal((people, steps))
    for step in range(1, steps):
        values[:, step] *= np.sqrt(1 - PERSISTENCE**2)
        values[:, step] += PERSISTENCE * values[:, step - 1]
    return values


def _measures(
    states: dict[str, np.ndarray],
    since_relapse: np.ndarray,
    leaving: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    def rated(mean: np.ndarray | float, noise: float, low: int, high: int) -> pd.Series:
        values = np.rint(mean + noise * rng.standard_normal(len(leaving))).clip(low, high)
        return pd.Series(values).mask(rng.random(len(leaving)) < 0.03).astype("Int64")

    symptoms = states["symptoms"]
    return pd.DataFrame(
        {
            "panss_total": rated(75 + 13 * symptoms, 2, 30, 210),
            "bprs_total": rated(32 + 30 * np.exp(-since_relapse / 120), 3, 18, 126),
            "gaf": rated(55 - 8 * symptoms, 6, 1, 100),
            "madrs": rated(14 + 3 * symptoms, 5, 0, 60),
            "adherence": rated(65 + 14 * states["adherence"], 2, 0, 100) / 100,
            "stress": rated(4 + 0.7 * symptoms, 1.5, 0, 10),
            "sleep_hours": rated(7 - 0.4 * symptoms, 1, 2, 12),
            "engagement": rated(7 - 4 * leaving, 1, 0, 10),
            "contact": np.where(states["contact"] > 0, "extra", "usual"),
        }
    )


def _journals(keys: pd.DataFrame, mood: np.ndarray, rng: np.random.Generator) -> pd.DataFrame:
    """Most people write in most of the four weeks before a visit."""
    visit, week = np.nonzero(rng.random((len(keys), 4)) < 0.8)
    sentiment = np.tanh(0.6 * mood[visit] + 0.2 * rng.standard_normal(len(visit)))
    entries = keys.iloc[visit].assign(
        date=keys["date"].to_numpy()[visit] - (7 * week + 1).astype("timedelta64[D]"),
        text=np.array(PHRASES)[np.digitize(sentiment, [-0.6, -0.2, 0.2, 0.6])],
        sentiment=sentiment.round(3),
    )
    return entries.sort_values(["id", "date"])


def _write_eeg(
    folder: Path, recordings: pd.DataFrame, seconds: float, rng: np.random.Generator
) -> None:
    folder.mkdir(exist_ok=True)
    for person_id, date, person, slowing in recordings.itertuples(index=False):
        path = folder / f"{person_id}_{date:%Y-%m-%d}.edf"
        write_recording(path, rng, person_seed=person, slowing=slowing, seconds=seconds)


def _days_to_relapse(person: np.ndarray, day: np.ndarray, relapses: pd.DataFrame) -> pd.Series:
    pairs = pd.DataFrame({"person": person, "day": day}).reset_index().merge(relapses, on="person")
    days = (pairs["start"] - pairs["day"]).loc[lambda days: days > 0]
    return days.groupby(pairs["index"]).min().reindex(range(len(day))).astype(float)


def _dates(days: np.ndarray) -> np.ndarray:
    return FIRST_DAY + days.astype("timedelta64[D]")
