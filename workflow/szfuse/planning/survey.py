"""What a study's raw folder holds: its people, its recordings, and what those have in common.

Answers are memoised, so a numerical library loads only when a file is new.
"""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

from szfuse.config.jobs import Recording
from szfuse.config.lookup import lookup
from szfuse.config.study import Study
from szfuse.errors import Problems, Unusable, UserError
from szfuse.features.registry import MODALITIES
from szfuse.inputs.joins import refuse_near_misses
from szfuse.inputs.patterns import Found, find_recordings, list_files
from szfuse.inputs.sizes import refuse_oversized, table_kind
from szfuse.store.code import code_of
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo, signature

READ_PEOPLE = "szfuse.inputs.people:survey_people"


@dataclass
class Survey:
    study: Study
    raw: Path
    labelled: bool
    hashes: dict[str, str] = field(default_factory=dict)
    """The content of each table."""
    recordings: list[Recording] = field(default_factory=list)
    layouts: dict[str, dict[str, Any]] = field(default_factory=dict)
    strays: dict[str, str] = field(default_factory=dict)
    sites: int = 1

    def tasks(self, modality: str) -> tuple[str, ...]:
        return tuple(sorted({r.task for r in self.recordings if r.modality == modality and r.task}))


def survey(
    study: Study, raw: Path, memo: Memo, problems: Problems, layouts: dict[str, Any] | None = None
) -> Survey:
    """With `layouts`, from a model folder, the people are new and have no labels."""
    if not raw.is_dir():
        raise UserError(
            f"There is no folder {raw}. Put the study's files there, or run `dvc pull`."
        )
    found = Survey(study, raw, labelled=layouts is None, layouts=dict(layouts or {}))
    files = list_files(raw)
    optional = getattr(study.target, "table", None) if layouts is not None else None
    for table in study.table_files:
        for file in table.files():
            if table is not optional or (raw / file).exists():
                with problems.collected(str(raw / file)):
                    _require_file(raw, file, files, table_kind(raw / file))
                    found.hashes[file] = memo.hash(raw / file)
    people = _people(found, memo, problems)
    for modality in study.recordings:
        with problems.collected(f"{raw}, {modality}"):
            _survey_recordings(found, modality, files, people, memo, problems)
    return found


def _people(found: Survey, memo: Memo, problems: Problems) -> dict[str, Any] | None:
    """If the labels are at fault, the ids alone still let the other files be checked."""
    if not (content := found.hashes.get(found.study.participants.file)):
        return None
    key = key_of(content, found.study.of_cohort(), code_of([READ_PEOPLE], memo))
    for labelled in dict.fromkeys([found.labelled, False]):
        with problems.collected():
            people = memo.get(f"people:{labelled}:{key}", partial(_read_people, found, labelled))
            found.sites = people["sites"]
            return people
    return None


def _read_people(found: Survey, labelled: bool) -> dict[str, Any]:
    return lookup(READ_PEOPLE)(found.study, found.raw, labelled)


def _survey_recordings(
    found: Survey,
    modality: str,
    files: list[str],
    people: dict[str, Any] | None,
    memo: Memo,
    problems: Problems,
) -> None:
    """Without `people`, whose table is at fault, the files are still checked."""
    settings, kind = found.study.recordings[modality], MODALITIES[modality]
    options = people["options"] if people else {}
    known = {*options, *people["left_out"]} if people else set()
    if found.study.visits and "{date}" not in settings.files:
        raise UserError("a forecast may use only earlier recordings, so `files` needs {date}.")
    matches = find_recordings(files, settings.files, known, required=found.labelled)
    matches = _of_tasks(matches, settings.tasks)
    if people:
        strays = {match.file: match.id for match in matches if match.id not in known}
        found.strays |= strays
        matches = [match for match in matches if match.id in options]
        with problems.collected(str(found.raw)):
            absent = sorted(set(options) - {match.id for match in matches})
            refuse_near_misses(sorted(set(strays.values())), absent, f"'{settings.files}'")
        if strays and not matches and found.labelled:
            file, id = next(iter(strays.items()))
            raise UserError(
                f"no file is of a participant: '{file}' gives the id '{id}', while the table has "
                f"ids such as '{next(iter(options))}'. Correct `files`."
            )
    reader = key_of(code_of([kind.read_header], memo))
    headers, readable = [], []
    for match in matches:
        path = found.raw / match.file
        told = options[match.id][modality] if people else settings.reading_options(None, {})
        with problems.collected(str(path)):
            _require_file(found.raw, match.file, files, "recording")
            beside = lookup(kind.side_files)(path) if kind.side_files else []
            if found.labelled:
                asked = key_of(reader, [signature(file) for file in (path, *beside)], told)
                read = partial(_header, kind.read_header, path, told)
                headers.append(memo.get(f"header:{asked}", read))
            readable.append((match, path, beside, told))
    if headers:
        usable = [header for header in headers if "unusable" not in header]
        if not usable:
            raise UserError(
                f"no recording can be used. '{readable[0][0].file}': {headers[0]['unusable']}"
            )
        found.layouts[modality] = lookup(kind.settle)(usable, settings).model_dump(mode="json")
    # Hashing comes last, since it takes long for a file that its header alone rules out.
    for match, path, beside, told in readable:
        with problems.collected(str(path)):
            content = memo.hash(path)
            key = key_of(content, [memo.hash(file) for file in beside], path.suffix.lower(), told)
            found.recordings.append(
                Recording(
                    **match._asdict(), modality=modality, options=told, content=content, key=key
                )
            )


def _of_tasks(matches: list[Found], tasks: tuple[str, ...] | None) -> list[Found]:
    if tasks is None:
        return matches
    wanted = {task.casefold() for task in tasks}
    if not (chosen := [match for match in matches if match.task in wanted]) and matches:
        present = ", ".join(sorted({match.task or "none" for match in matches})[:20])
        raise UserError(f"no file has one of the `tasks`. The files' tasks are: {present}.")
    return chosen


def _header(reader: str, path: Path, options: dict[str, Any]) -> dict[str, Any]:
    """A broken file has no say in the layout. Its first step records the reason."""
    try:
        return lookup(reader)(path, options)
    except Unusable as error:
        return {"unusable": str(error)}


def _require_file(raw: Path, file: str, files: list[str], kind: str) -> None:
    try:
        refuse_oversized(raw / file, kind)
        (raw / file).open("rb").close()
    except FileNotFoundError:
        near = "".join(
            f" Did you mean '{name}'?" for name in get_close_matches(file, files[:5000], 1)
        )
        raise UserError(
            f"there is no such file.{near} Put it there, or correct params.yaml."
        ) from None
    except OSError as error:
        raise UserError(f"it cannot be read: {error.strerror}. Make it a readable file.") from None
