"""The target and the dated tables of a study that forecasts relapse."""

import datetime
from typing import Annotated

from pydantic import Field, field_validator

from szfuse.config.base import Settings
from szfuse.config.tables import TableFile

Days = Annotated[int, Field(ge=0, le=36500)]
Share = Annotated[float, Field(gt=0, lt=1)]


class RelapseTarget(Settings):
    """At each visit: does a relapse begin within the next days?"""

    relapses: TableFile
    """The table of relapses, one a row: its file's name, or a group with `file` and how to read it."""
    within_days: int = Field(90, ge=1, le=3650)
    """The window starts the day after the visit, and includes the day that is this many days later."""
    followed_until: str
    """The participants column with the last date on which a relapse would have been recorded."""
    date: str = "date"
    """The column of the relapses that holds the first day of each."""
    end: str | None = None
    """The column that holds the last day of each. By default `end` or `end_date`, if there is one."""
    study_end: datetime.date | None = None
    """The study's last date. By default, the latest `followed_until`."""
    max_age_days: Days = 1825
    """How long a past relapse stays an input."""

    @property
    def table(self) -> TableFile:
        return self.relapses


class Visits(TableFile):
    """One row for each person and date, with what was measured then."""

    date: str = "date"
    """The column that holds the visit's date."""
    columns: tuple[str, ...] | None = None
    """The headings, or patterns such as `panss*`, to use. By default, all."""
    drop: tuple[str, ...] = ()
    """The headings or patterns to leave out, such as notes, or anything filled in after the visit."""
    max_age_days: Days = 90
    """How long a value stands in for a blank at later visits. 0 carries nothing forward."""
    column_max_age_days: dict[str, Days] = Field(default_factory=dict)
    """The same for single columns, such as `{sleep_hours: 7}`."""
    history_days: Days = 365
    """How long an earlier visit stays an input."""


class Journals(TableFile):
    """One row for each dated entry, with its text or a ready sentiment."""

    date: str = "date"
    """The column that holds the entry's date."""
    entry: str = "text"
    """The column that holds the entry's text."""
    sentiment: str | None = None
    """A column of ready scores from -1 to 1. If it is named, no classifier runs."""
    model: str = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    """A Hugging Face text classifier with safetensors weights: its name, or its folder."""
    revision: str = "main"
    """The classifier's branch, tag or commit. Name a commit to fix its weights for good."""
    polarity: dict[str, Annotated[float, Field(ge=-1, le=1)]] | None = None
    """The worth of each of the classifier's labels. Needed unless they are positive, neutral, negative."""
    max_age_days: int = Field(28, ge=7, le=728)
    """How long an entry stays an input. Each week of it gives one mean."""

    @property
    def scored_by_model(self) -> bool:
        return self.sentiment is None


class QTable(Settings):
    """An exploratory table of the value of each action at each level of forecast risk."""

    action: str
    """The column of the visits that says what was done."""
    levels: tuple[Share, Share, Share] = (0.05, 0.15, 0.35)
    """The probabilities at which low, moderate and high risk begin."""
    discount: float = Field(0.9, ge=0, le=0.99)
    """The worth of the next window without relapse, beside this one's."""
    min_people: int = Field(5, ge=1)
    """A level and action seen in fewer people is neither valued nor shown."""

    @field_validator("levels")
    @classmethod
    def _rise(cls, levels: tuple[float, ...]) -> tuple[float, ...]:
        if list(levels) != sorted(set(levels)):
            raise ValueError("each level must begin above the one before, as in [0.05, 0.15, 0.35]")
        return levels
