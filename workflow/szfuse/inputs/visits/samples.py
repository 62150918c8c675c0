"""The samples of a relapse study: each person at each visit, with what was known by then."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from szfuse.config.relapse import RelapseTarget
from szfuse.config.study import Study
from szfuse.inputs.joins import refuse_near_misses
from szfuse.inputs.visits import as_of
from szfuse.inputs.visits.files import read_journals, read_relapses, read_visits
from szfuse.inputs.visits.labels import outcomes
from szfuse.inputs.visits.timeline import stamps

UNDATED = "visit without a date"
NOT_LISTED = "{} of a person who is not in the cohort"


@dataclass(frozen=True)
class VisitSamples:
    frame: pd.DataFrame
    """`id` and `date`, sorted; if labelled, `label` and `days_to_relapse` (NaN if none follows)."""
    tables: dict[str, pd.DataFrame]
    """`visits`, `history` and, if the study has them, `journals`: row for row with `frame`."""
    losses: pd.DataFrame
    """`id`, `date` and `reason`, a fixed phrase, for each row of a file that was left out."""


def visit_samples(
    study: Study, raw: Path, people: pd.DataFrame, *, labelled: bool, sentiment: Path | None
) -> VisitSamples:
    """`people` has `id`, and `followed_until` if labelled. `sentiment` is `score_journals`' file.

    Without labels every visit is kept, and a missing relapses file leaves earlier relapses unknown.
    """
    target, settings, id_column = study.target, study.visits, study.participants.id
    assert isinstance(target, RelapseTarget) and settings is not None
    people = people.set_index("id").sort_index()
    losses = []

    def listed(rows: pd.DataFrame, what: str, file: str) -> pd.DataFrame:
        known = rows["id"].isin(people.index)
        # A relapse under a mistyped id would label its person as stable.
        refuse_near_misses(rows.loc[~known, "id"].unique().tolist(), people.index.tolist(), file)
        losses.append(rows.loc[~known, ["id", "date"]].assign(reason=NOT_LISTED.format(what)))
        return rows[known].reset_index(drop=True)

    visits = listed(read_visits(raw, settings, id_column), "visit", settings.file)
    losses.append(visits.loc[visits["date"].isna(), ["id", "date"]].assign(reason=UNDATED))
    visits = visits.dropna(subset="date").reset_index(drop=True)
    frame = visits[["id", "date"]]
    at = stamps(frame["id"], frame["date"], people.index)

    starts = None
    if labelled or (raw / target.table.file).exists():
        relapses = listed(read_relapses(raw, target, id_column), "relapse", target.table.file)
        starts = stamps(relapses["id"], relapses["date"], people.index)

    values = as_of.carried_forward(visits.drop(columns=["id", "date"]), at, settings)
    history = [
        as_of.earlier_relapses(starts, at, target.max_age_days),
        as_of.earlier_visits(values, at, settings.history_days),
    ]
    tables = {"visits": values, "history": pd.concat(history, axis=1)}
    if journals := study.journals:
        scored = (
            pd.read_parquet(sentiment) if sentiment else read_journals(raw, journals, id_column)
        )
        entries = listed(scored, "journal entry", journals.file)
        written = stamps(entries["id"], entries["date"], people.index)
        tables["journals"] = as_of.weekly_sentiment(
            written, entries["score"].to_numpy(), at, journals.max_age_days
        )

    if labelled:
        frame = frame.join(outcomes(frame, relapses, people["followed_until"], target))
        kept = frame["reason"] == ""
        losses.append(frame.loc[~kept, ["id", "date", "reason"]])
        frame = frame[kept].drop(columns="reason").reset_index(drop=True)
        tables = {name: table[kept].reset_index(drop=True) for name, table in tables.items()}
    return VisitSamples(frame, tables, pd.concat(losses, ignore_index=True))
