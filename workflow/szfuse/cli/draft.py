"""The text of a drafted `params.yaml`. It goes to git, so it holds no person's id or own words."""

import json
import re
import unicodedata
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from szfuse.config.base import suggest
from szfuse.config.study import RESERVED_INPUTS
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
NUMBER = r"([-+]?\d*[.,]?\d+(e[-+]?\d+)?|n/a|na|nan)?"
MAX_CLASSES, FEWEST_IN_CLASS = 5, 2


def slug(text: str, otherwise: str = "study") -> str:
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return re.sub(r"[^a-z0-9]+", "_", "".join(letters).lower()).strip("_")[:50] or otherwise


def draft_params(name: str, folder: Path, told: Namespace) -> str:
    files = list_files(folder)
    tables = [file for file in files_of("tables", files) if not file.startswith("sub-")]
    recordings = {kind: files_of(kind, files) for kind in ("eeg", "speech")}
    file = (
        _inside(folder, told.participants, files)
        if told.participants
        else choose_participants(tables)
    )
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
    taken = [id, *headed(COVARIATE), *headed(SITE), *headed(FAMILY)]
    lines += _targets(people, taken, told)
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
    if not any(recordings.values()) and not any(line.endswith("tables:") for line in lines):
        lines += _own_measures(people, [*taken, told.target], id)
    lines += ["evaluation: {folds: 5, repeats: 1, seed: 0}", "models:", "  auto: {}"]
    head = [
        "# The studies to build. Paths are relative to data/raw/<study>/.",
        f"run: [{_quoted(name)}]",
        "",
        "studies:",
    ]
    return "\n".join([*head, f"  {_quoted(name)}:", *(f"    {line}" for line in lines), ""])


def _inside(folder: Path, given: str, files: list[str]) -> str:
    """A file's path in the folder, whether it was given from there or from here."""
    for path in (folder / given, Path(given)):
        whole = path.parent.resolve() / path.name
        if whole.is_relative_to(folder.resolve()) and whole.is_file():
            return whole.relative_to(folder.resolve()).as_posix()
    raise UserError(f"{folder} holds no '{given}'. {suggest(given, files_of('tables', files))}")


def _own_measures(people: Sheet, taken: list[str], id: str) -> list[str]:
    """A lone table's features: its numbers, but for any column that could be a label."""
    dropped = [
        heading
        for heading, values in people.cells.items()
        if heading in taken
        or not values.str.fullmatch(NUMBER, case=False).all()
        or values[values.str.contains(r"\d")].nunique() <= MAX_CLASSES
    ]
    if len(dropped) == len(people.cells.columns):
        return []
    drop = _quoted([heading for heading in dropped if heading and heading != id])
    return [
        "# Every column is a feature, but for these. Add any that follows from the diagnosis.",
        "tables:",
        f'  "measures": {{file: {_quoted(people.file)}, drop: {drop}}}',
    ]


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
    """Tables with a row for each person. One with many blanks, like a clinical scale, is only offered.

    A single person's table is never named, since its name may hold their id.
    """
    lines: list[str] = []
    names = set(RESERVED_INPUTS)
    for file in files:
        with suppress(UserError, StopIteration):
            cells = read_sheet(folder, file, id).cells
            ids = cells[next(heading for heading in cells if heading.casefold() == id.casefold())]
            blanks = cells.isin(["", "n/a", "NA"]).to_numpy().mean()
            if ids.is_unique and len(ids) > 1:
                name = slug(str(PurePosixPath(file).with_suffix("")), "table")
                name += f"_{len(lines) + 1}" * (name in names)
                names.add(name)
                lines.append(
                    f"  {'# ' * bool(blanks > 0.1)}{_quoted(name)}: {{file: {_quoted(file)}}}"
                )
    others = len(files) - len(lines)
    skipped = [f"# Other tables, without a readable row for each {_quoted(id)}: {others}"] * bool(
        others
    )
    if not lines:
        return skipped
    active = any(not line.startswith("  #") for line in lines)
    note = "# Add `connectivity: true` to a table that is one triangle of a correlation matrix."
    return [*skipped, note, "tables:" if active else "# tables:", *lines]
