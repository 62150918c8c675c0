"""The text of a drafted `params.yaml`. It goes to git, so it holds no person's id or own words."""

from __future__ import annotations

import json
import re
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from szfuse.config.base import suggest
from szfuse.errors import UserError
from szfuse.inputs.drafting import (
    Sheet,
    choose_id,
    choose_participants,
    draft_pattern,
    files_of,
    read_sheet,
)
from szfuse.inputs.patterns import list_files

COVARIATE = re.compile(r"(age|sex|gender|education)\b.*|(age|education)_years", re.I)
SITE = re.compile(r"(site|cent(er|re)|hospital|clinic)([ _]?id)?", re.I)
FAMILY = re.compile(r"family([ _]?id)?", re.I)
MAX_CLASSES, FEWEST_IN_CLASS = 5, 2


def slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "_", text.lower()).strip("_")[:60] or "study"


def draft_params(name: str, folder: Path, told: Namespace) -> str:
    files = list_files(folder)
    tables = [file for file in files_of("tables", files) if not file.startswith("sub-")]
    recordings = {kind: files_of(kind, files) for kind in ("eeg", "speech")}
    file = told.participants or choose_participants(tables)
    id = told.id or choose_id(
        read_sheet(folder, file, None), [*recordings["eeg"], *recordings["speech"]]
    )
    people = read_sheet(folder, file, id)
    id = next(heading for heading in people.cells if heading.casefold() == id.casefold())
    ids = [value for value in people.cells[id] if value]

    def headed(pattern: re.Pattern[str]) -> list[str]:
        return [
            heading
            for heading in people.cells
            if pattern.fullmatch(heading) and heading != told.target
        ]

    family = "".join(f", family: {_quoted(heading)}" for heading in headed(FAMILY)[:1])
    lines = [f"participants: {{file: {_quoted(file)}, id: {_quoted(id)}{family}}}"]
    lines += _targets(people, [id, *headed(COVARIATE), *headed(SITE), *headed(FAMILY)], told)
    lines += [f"site: {_quoted(heading)}" for heading in headed(SITE)[:1]]
    if headed(COVARIATE):
        lines += [
            "# The report tests whether these alone give the label.",
            f"covariates: {_quoted(headed(COVARIATE))}",
        ]
    for kind, found in recordings.items():
        if found and (pattern := draft_pattern(found, ids)):
            lines.append(f"{kind}: {{files: {_quoted(pattern)}}}")
        elif found:
            raise UserError(
                f"No {kind} file is named after an id in column '{id}' of {file}: compare '{found[0]}' "
                f"with '{ids[0]}'. Name the right column with `--id`, or make the ids match."
            )
    lines += _tables(folder, [other for other in tables if other != file], id)
    lines += ["evaluation: {folds: 5, repeats: 1, seed: 0}", "models:", "  auto: {}"]
    head = [
        "# The studies to build. Paths are relative to data/raw/<study>/.",
        f"run: [{_quoted(name)}]",
        "",
        "studies:",
    ]
    return "\n".join([*head, f"  {_quoted(name)}:", *(f"    {line}" for line in lines), ""])


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _targets(people: Sheet, taken: list[str], told: Namespace) -> Iterator[str]:
    """A line for each possible positive class, all commented out unless the user named one."""
    if told.target and told.target not in people.cells:
        raise UserError(
            f"{people.file} has no column '{told.target}'. {suggest(told.target, people.cells)}"
        )
    if told.target and told.positive:
        yield f"target: {{column: {_quoted(told.target)}, positive: {_quoted(told.positive)}}}"
        return
    yield "# Choose what to detect: remove the # from one of these lines."
    lines = []
    for heading in [told.target] if told.target else [h for h in people.cells if h not in taken]:
        values = people.cells[heading][
            ~people.cells[heading].str.casefold().isin(["", "n/a", "na"])
        ]
        counts = values.groupby(values.str.casefold()).agg(["first", "size"])
        classes = counts[counts["size"] >= FEWEST_IN_CLASS]
        if 2 <= len(classes) <= len(counts) <= MAX_CLASSES:
            for value, count in classes.itertuples(index=False):
                others = [other for other in classes["first"] if other != value]
                negative = f", negative: {_quoted(others)}" if len(classes) > 2 else ""
                lines.append(
                    f"# target: {{column: {_quoted(heading)}, positive: {_quoted(value)}{negative}}}  # {count} people"
                )
    yield from lines or ["# target: {column: COLUMN, positive: VALUE}"]


def _tables(folder: Path, files: list[str], id: str) -> list[str]:
    """Tables with a row for each person. One with many blanks, like a clinical scale, is only offered."""
    lines = []
    for file in files:
        with suppress(UserError, StopIteration):
            cells = read_sheet(folder, file, id).cells
            ids = cells[next(heading for heading in cells if heading.casefold() == id.casefold())]
            blanks = cells.isin(["", "n/a", "NA"]).to_numpy().mean()
            if ids.is_unique:
                name = slug(str(PurePosixPath(file).with_suffix("")))
                lines.append(
                    f"  {'# ' * bool(blanks > 0.1)}{_quoted(name)}: {{file: {_quoted(file)}}}"
                )
    if not lines:
        return []
    active = any(not line.startswith("  #") for line in lines)
    note = "# Add `connectivity: true` to a table that is one triangle of a correlation matrix."
    return [note, "tables:" if active else "# tables:", *lines]
