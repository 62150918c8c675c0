"""The dated tables, each with its date in a column `date`, sorted by id and date."""

import re
from pathlib import Path

import pandas as pd

from szfuse.config.base import suggest
from szfuse.config.relapse import Journals, RelapseTarget, Visits
from szfuse.errors import UserError
from szfuse.inputs.scales import check_scales
from szfuse.inputs.tables.reader import matching, read_table

MAX_VISIT_COLUMNS = 2000
END_HEADING = re.compile(r"(relapse[ _.-]?)?end(ed|[ _.-]?date)?", re.IGNORECASE)


def read_visits(raw: Path, settings: Visits, id_column: str) -> pd.DataFrame:
    """A visit with a blank date stays, so that it can be counted as a loss."""

    def chosen(headings: list[str]) -> list[str]:
        for name in settings.column_max_age_days.keys() - set(headings):
            raise UserError(f"it has no column '{name}'. {suggest(name, headings)}")
        kept = matching(settings.columns or ["*"], headings) - matching(settings.drop, headings)
        if len(kept) > MAX_VISIT_COLUMNS:
            raise UserError(f"it has over {MAX_VISIT_COLUMNS} columns. Choose some with 'columns'.")
        return list(kept - {"date"})

    visits = read_table(
        raw, settings, id_column, dates=[settings.date], unique=False, others=chosen
    )
    check_scales(visits, settings.file)
    visits = _dated(visits, settings.date)
    repeated = visits.duplicated(["id", "date"], keep=False) & visits["date"].notna()
    if repeated.any():
        first, second = visits.index[repeated][:2]
        raise UserError(
            f"{settings.file}: rows {first} and {second} have the same id and date."
            " Merge them into one visit."
        )
    return visits


def read_relapses(raw: Path, target: RelapseTarget, id_column: str) -> pd.DataFrame:
    """`id`, `date` and `end`. A relapse that is listed twice counts once."""

    def read(dates: list[str]) -> pd.DataFrame:
        return read_table(
            raw,
            target.table,
            id_column,
            dates=dates,
            unique=False,
            empty_ok=True,
            others=lambda headings: list(filter(END_HEADING.fullmatch, headings)),
        )

    end = target.end or next(filter(END_HEADING.fullmatch, read([target.date])), None)
    table = read([target.date, end] if end else [target.date])
    relapses = _dated(table.assign(end=table[end] if end else pd.NaT), target.date)
    _refuse(
        relapses["date"].isna(),
        target.table.file,
        f"column '{target.date}': the relapse has no date. Fill it in. A person without relapses"
        " needs no row.",
    )
    _refuse(
        relapses["end"] < relapses["date"],
        target.table.file,
        f"column '{end}': the relapse ends before it begins. Correct one of the dates.",
    )
    return relapses.groupby(["id", "date"], as_index=False)["end"].max()


def read_journals(raw: Path, settings: Journals, id_column: str) -> pd.DataFrame:
    """`id`, `date` and `text`, or `score` if the scores are ready. Empty entries are left out."""
    column = settings.sentiment or settings.entry
    table = read_table(
        raw,
        settings,
        id_column,
        text=[column] if settings.scored_by_model else [],
        dates=[settings.date],
        unique=False,
        others=[column],
        empty_ok=True,
        private=True,
    )
    entries = _dated(table, settings.date)
    _refuse(
        entries["date"].isna(),
        settings.file,
        f"column '{settings.date}': the entry has no date. Fill it in or delete the row. An entry"
        " of several lines must stand in quotes.",
    )
    entries = entries.dropna(subset=column)
    if settings.scored_by_model:
        return entries[["id", "date"]].assign(text=entries[column])
    scores = pd.to_numeric(entries[column], errors="coerce").astype(float)
    _refuse(
        ~scores.between(-1, 1),
        settings.file,
        f"column '{column}': a sentiment must be a number from -1 to 1. Rescale the column.",
    )
    return entries[["id", "date"]].assign(score=scores)


def _dated(table: pd.DataFrame, heading: str) -> pd.DataFrame:
    return table.rename(columns={heading: "date"}).sort_values(["id", "date"])


def _refuse(wrong: pd.Series, file: str, fault: str) -> None:
    if wrong.any():
        raise UserError(f"{file}: row {wrong.index[wrong].min()}, {fault}")
