"""Guessing a study's files from a folder. Where it cannot tell, it says so and does not guess."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import pandas as pd

from szfuse.config.tables import TableFile
from szfuse.errors import UserError
from szfuse.inputs.patterns import FIELDS, find_recordings
from szfuse.inputs.tables.cells import read_grid

SUFFIXES = {
    "eeg": (".edf", ".bdf", ".vhdr", ".set", ".fif"),
    "speech": (".wav", ".flac", ".mp3", ".ogg", ".m4a"),
    "tables": (".csv", ".tsv", ".xlsx", ".parquet"),
}
ID_HEADING = re.compile(
    r"(participant|subject|patient|person|record|study|sub)?[ _-]?(id|code)|subject|participant",
    re.I,
)
PEOPLE_FILE = re.compile(r"participant|subject|demograph|people|label", re.I)
MAX_TASKS = 12


@dataclass
class Sheet:
    """A table's cells as text."""

    file: str
    cells: pd.DataFrame


def files_of(kind: str, files: list[str]) -> list[str]:
    """BIDS keeps other things than the study's inputs in `derivatives` and `sourcedata`."""
    kept = (
        file for file in files if not file.startswith(("derivatives/", "sourcedata/", "stimuli/"))
    )
    return [file for file in kept if file.lower().endswith(SUFFIXES[kind])]


def read_sheet(folder: Path, file: str, id: str | None) -> Sheet:
    grid = read_grid(folder / file, TableFile(file=file), id)
    columns = [column.to_pandas().astype("str").fillna("").str.strip() for column in grid.columns]
    return Sheet(file, pd.DataFrame(dict(zip(grid.headings, columns, strict=True))))


def choose_participants(tables: list[str]) -> str:
    named = [file for file in tables if PEOPLE_FILE.search(PurePosixPath(file).stem)]
    for candidates in ([file for file in tables if file == "participants.tsv"], named, tables):
        if len(candidates) == 1:
            return candidates[0]
    if not tables:
        raise UserError(
            "The folder has no table (CSV, TSV, xlsx, parquet). Add one with each person's id and label."
        )
    raise UserError(
        f"Which table lists the people: {', '.join((named or tables)[:8])}? Name it with `--participants`."
    )


def choose_id(sheet: Sheet, recordings: list[str]) -> str:
    """The column whose values name the most recordings, or else the one headed like an id."""
    filled = {name: values[values != ""] for name, values in sheet.cells.items()}
    unique = [
        str(name) for name, values in filled.items() if values.nunique() > 0.9 * len(sheet.cells)
    ]
    named = {name: len(_owners(recordings[:500], list(filled[name]))) for name in unique[:30]}
    best = [
        name
        for name, count in named.items()
        if count == max(named.values()) > len(recordings[:500]) / 2
    ]
    for candidates in (best, [name for name in best or unique if ID_HEADING.fullmatch(name)]):
        if len(candidates) == 1:
            return candidates[0]
    columns = ", ".join(best or unique[:8] or list(sheet.cells)[:8])
    raise UserError(f"Which column of {sheet.file} holds the ids: {columns}? Name it with `--id`.")


def draft_pattern(files: list[str], ids: list[str]) -> str | None:
    """The narrowest pattern that gives each file to its owner; None if no file names an id."""
    owners = _owners(files, ids)
    if not owners:
        return None
    suffixes = Counter(PurePosixPath(file).suffix.lower() for file in owners)
    suffix = ".*df" if set(suffixes) == {".edf", ".bdf"} else suffixes.most_common(1)[0][0]
    if suffix != ".*df":
        owners = {file: id for file, id in owners.items() if file.lower().endswith(suffix)}
    bids = "{id}/**/{id}_*task-{task}_*" + suffix
    for pattern in (
        bids,
        *(stem + suffix for stem in (_generalised(owners), _with_task(owners)) if stem),
    ):
        with suppress(UserError):
            found = {match.file: match.id for match in find_recordings(list(owners), pattern, ids)}
            if found == owners:
                return pattern
    return "**/*{id}*" + suffix


def _owners(files: list[str], ids: list[str]) -> dict[str, str]:
    owners: dict[str, str] = {}
    known = set(ids)
    for pattern in ("**/*{id}*/**/*", "**/*{id}*.*"):
        found = find_recordings(files, pattern, ids, required=False, guess=True)
        owners |= {match.file: match.id for match in found if match.id in known}
    return owners


def _generalised(owners: dict[str, str]) -> str | None:
    """Words that all paths share stay. The first that tells one person's files apart is the task."""
    rows = []
    for file, id in owners.items():
        stem = re.sub(
            rf"(?<![^\W_]){re.escape(id)}(?![^\W_])",
            "{id}",
            str(PurePosixPath(file).with_suffix("")),
        )
        stem = stem if "{id}" in stem else stem.replace(id, "{id}", 1)
        rows.append(re.split(r"([/_ -]+)", re.sub(FIELDS["{date}"], "{date}", stem, count=1)))
    if len({len(row) for row in rows}) > 1 or any("{id}" not in "".join(row) for row in rows):
        return None
    words = []
    for column in zip(*rows, strict=True):
        by_person = defaultdict(set)
        for id, word in zip(owners.values(), column, strict=True):
            by_person[id].add(word.casefold())
        distinct = set().union(*by_person.values())
        is_task = len(distinct) <= MAX_TASKS and any(len(own) > 1 for own in by_person.values())
        is_task &= "{task}" not in words and not any(word.isdecimal() for word in distinct)
        words.append(column[0] if len(distinct) == 1 else "{task}" if is_task else "*")
    return "".join(words) if "{id}" in "".join(words) else None


def _with_task(owners: dict[str, str]) -> str | None:
    """For tasks of unequal numbers of words, such as `p01_story` and `p01_free_talk`."""
    starts, tasks = set(), set()
    for file, id in owners.items():
        before, _, after = str(PurePosixPath(file).with_suffix("")).partition(id)
        starts.add(f"{before}{{id}}{after[:1]}")
        tasks.add(after[1:].casefold())
    alike = len(starts) == 1 and len(tasks) <= MAX_TASKS and all(tasks)
    return f"{starts.pop()}{{task}}" if alike and len(owners) > len(set(owners.values())) else None
