"""Assembling the cohort: join people, visits, tables and recordings, and count every loss."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from szfuse.config.jobs import CohortJob
from szfuse.errors import Problems, UserError
from szfuse.evaluation.cohort import Cohort, save_cohort
from szfuse.evaluation.guards import refuse_copies, refuse_giveaways
from szfuse.features.registry import MODALITIES
from szfuse.inputs.joins import refuse_near_misses
from szfuse.inputs.people import People, check_enough, group_numbers, read_people
from szfuse.inputs.samples import Inputs
from szfuse.inputs.scales import check_scales
from szfuse.inputs.tables.features import for_new_people, read_feature_table
from szfuse.store.keys import key_of
from szfuse.store.products import read_notes
from szfuse.store.seals import recording_seal
lazy from szfuse.inputs.visits.samples import visit_samples

LOSS_COLUMNS = ["id", "date", "unit", "reason", "detail"]
OUTCOMES = ["label", "days_to_relapse"]
Losses = list[dict[str, Any]]


def write_cohort(job: CohortJob, folder: Path) -> None:
    save_cohort(assemble(job), folder)


def assemble(job: CohortJob) -> Cohort:
    study, problems = job.study, Problems()
    people = read_people(study, Path(job.raw), labelled=job.labelled)
    losses: Losses = [
        {"id": id, "unit": "person", "reason": why} for id, why in people.left_out.items()
    ]
    frame = people.frame
    tables: dict[str, pd.DataFrame] = {}
    with problems.collected():
        frame, tables = _samples(job, people, losses)
    columns = people.columns.set_axis(people.frame["id"])
    tables["covariates"] = _aligned(columns[list(study.covariates)], frame)
    notes = {}
    for name in sorted(study.tables):
        with problems.collected():
            table, notes[name] = _read_features(job, name, people, losses)
            tables[name] = _aligned(table, frame)
    recordings = _recordings(job, losses)
    with problems.collected():
        refuse_copies(recordings)
    problems.stop_if_any()

    links = {
        name: _link(frame, recordings, name, kind.max_age_days)
        for name, kind in study.recordings.items()
    }
    everyone = Inputs(frame, tables, recordings=links).samples
    kept = everyone.has(*study.inputs) if study.inputs else np.ones(len(frame), dtype=bool)
    lost = frame.loc[~kept, frame.columns.intersection(["id", "date"])]
    losses += lost.assign(unit=study.unit, reason="no usable input").to_dict("records")

    frame = frame[kept].reset_index(drop=True)
    frame["group"] = group_numbers(frame)
    inputs = Inputs(
        frame[[column for column in ("id", "date", "group", "site") if column in frame]],
        {name: table[kept].reset_index(drop=True) for name, table in tables.items()},
        notes,
        {name: everyone.take(kept).recordings(name) for name in links},
        job.layouts,
        job.shelves,
    )
    settled = {name: for_new_people(table, notes[name]) for name, table in study.tables.items()}
    facts = {
        "people_listed": len(people.frame) + len(people.left_out),
        "classes": people.classes,
        "folds": study.evaluation.folds,
        "seed": study.evaluation.seed,
        "raw_key": key_of([r.key for r in job.recordings], job.hashes),
        "study": study.model_copy(update={"tables": settled}).model_dump(mode="json"),
    }
    outcomes = frame[frame.columns.intersection(OUTCOMES)]
    described = _aligned(columns[list(study.describe)], frame)
    cohort = Cohort(inputs.samples, outcomes, described, _loss_table(losses), recordings, facts)
    if job.labelled:
        _check(cohort, job)
    return cohort


def _samples(
    job: CohortJob, people: People, losses: Losses
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """The people, or their visits with what was known at each."""
    if not job.study.visits:
        return people.frame, {}
    sentiment = Path(job.sentiment) if job.sentiment else None
    visits = visit_samples(
        job.study, Path(job.raw), people.frame, labelled=job.labelled, sentiment=sentiment
    )
    lost = visits.losses[~visits.losses["id"].isin(people.left_out)]
    losses += [
        {"unit": "visit" if row["reason"].startswith("visit") else "row", **row}
        for row in lost.to_dict("records")
    ]
    frame = visits.frame.merge(people.frame[["id", "family", "site"]], on="id", how="left")
    unseen = sorted(set(people.frame["id"]) - set(frame["id"]))
    losses += [{"id": id, "unit": "person", "reason": "no usable visit"} for id in unseen]
    return frame, dict(visits.tables)


def _read_features(
    job: CohortJob, name: str, people: People, losses: Losses
) -> tuple[pd.DataFrame, dict[str, Any]]:
    settings = job.study.tables[name]
    table, notes = read_feature_table(Path(job.raw), settings, job.study.participants.id)
    check_scales(table, settings.file)
    listed = set(people.frame["id"])
    strangers = sorted(set(table.index) - listed - set(people.left_out))
    absent = sorted(listed - set(table.index))
    refuse_near_misses(strangers, absent, settings.file)
    if job.labelled and len(absent) == len(listed):
        raise UserError(
            f"{settings.file} has none of the participants' ids. Correct its `id` column."
        )
    losses += [
        {"id": id, "unit": "row", "reason": f"in table {name}, but no participant"}
        for id in strangers
    ]
    losses += [{"id": id, "unit": "row", "reason": f"absent from table {name}"} for id in absent]
    return table, notes


def _aligned(table: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    return table.reindex(frame["id"]).reset_index(drop=True)


def _recordings(job: CohortJob, losses: Losses) -> pd.DataFrame:
    rows = []
    for recording in job.recordings:
        shelf = job.shelves[MODALITIES[recording.modality].first_step]
        notes = read_notes(recording_seal(shelf, recording.id, recording.key))
        found = {"reason": notes.get("reason"), "fingerprint": notes.get("fingerprint")}
        rows.append(recording.model_dump() | found | {"notes": json.dumps(notes)})
        if reason := notes.get("reason"):
            loss = {
                "id": recording.id,
                "date": recording.date,
                "detail": f"{recording.file}: {reason}",
            }
            losses.append(
                loss | {"unit": "recording", "reason": f"unusable {recording.modality} recording"}
            )
    for file, id in job.strays.items():
        losses.append(
            {
                "id": id,
                "unit": "recording",
                "reason": "a recording of no participant",
                "detail": file,
            }
        )
    columns = ["id", "modality", "task", "date", "file", "key", "reason", "fingerprint", "notes"]
    table = pd.DataFrame(rows, columns=columns, dtype="str")
    return table.assign(date=pd.to_datetime(table["date"]))


def _link(
    frame: pd.DataFrame, recordings: pd.DataFrame, modality: str, max_age_days: int
) -> pd.DataFrame:
    """Each sample's recordings. A visit gets each task's latest, if that is recent enough."""
    usable = recordings[(recordings["modality"] == modality) & recordings["reason"].isna()]
    usable = usable.drop_duplicates(["id", "date", "task", "fingerprint"])
    samples = frame[frame.columns.intersection(["id", "date"])].assign(sample=np.arange(len(frame)))
    links = samples.merge(usable, on="id", suffixes=("_of_visit", ""))
    if "date" in frame:
        age = (links["date_of_visit"] - links["date"]).dt.days
        links = links[age.between(0, max_age_days)]
        latest = links.groupby(["sample", "task"], dropna=False)["date"].transform("max")
        links = links[links["date"] == latest]
    return links.sort_values(["sample", "task", "key"])[["sample", "id", "task", "key"]]


def _loss_table(losses: Losses) -> pd.DataFrame:
    table = pd.DataFrame(losses, columns=LOSS_COLUMNS)
    dates = pd.to_datetime(table.pop("date"))
    return table.astype("str").assign(date=dates)[LOSS_COLUMNS]


def _check(cohort: Cohort, job: CohortJob) -> None:
    problems = Problems()
    try:
        check_enough(
            cohort.labels, cohort.samples.groups, cohort.facts["classes"], cohort.facts["folds"]
        )
    except UserError as error:
        counts = cohort.losses["reason"].value_counts()
        lost = "; ".join(f"{reason} ({count})" for reason, count in counts.items())
        example = cohort.losses["detail"].dropna().head(1)
        raise UserError(" ".join([str(error), f"Losses: {lost or 'none'}.", *example])) from None
    if not cohort.samples.dated:
        refuse_giveaways(cohort, job.study, problems)
    problems.stop_if_any()
