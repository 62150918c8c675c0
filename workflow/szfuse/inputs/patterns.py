"""Finding recordings by a pattern such as `speech/{id}_{task}.wav`. Standard library only."""

import datetime
import os
import re
import unicodedata
from collections.abc import Collection
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from szfuse.errors import UserError

TOKEN = re.compile(r"(\{id\}|\{task\}|\{date\}|\*\*/|\*)")
FIELDS = {"{task}": r"[^/]+?", "{date}": r"\d{4}[-_.]?\d{2}[-_.]?\d{2}"}
OPEN_ENDED = ("*", "{task}")
# Beside a wildcard, the id p1 must not match inside p10.
BOUNDARY = r"(?!(?<=\d)\d|(?<=[^\W\d_])[^\W\d_])"
MAX_FILES = 1_000_000


class Found(NamedTuple):
    id: str
    task: str | None
    date: str | None
    file: str


def list_files(folder: Path) -> list[str]:
    """The paths in a folder, without hidden files such as a Mac's `._p01.wav`."""
    files = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        real = Path(parent).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(n for n in folders if not n.startswith((".", "__MACOSX")))
        inside = "".join(f"{part}/" for part in Path(parent).relative_to(folder).parts)
        files += [inside + name for name in names if not name.startswith((".", "~$"))]
        if len(files) > MAX_FILES:
            raise UserError(
                f"{folder} holds over {MAX_FILES:,} files. Keep only the study's there."
            )
    return sorted(files)


def find_recordings(
    files: list[str],
    pattern: str,
    ids: Collection[str],
    *,
    required: bool = True,
    guess: bool = False,
) -> list[Found]:
    """Every file that fits the pattern, in any case. Known ids settle where an id ends.

    A name that wildcards let fit two people is refused, unless we may `guess` the first.
    """
    known = {_composed(id): id for id in ids}
    longest_first = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    anyone = _compile(pattern, "[^/]+")
    someone: list[re.Pattern[str]] = []
    found = []
    for file in files:
        name = _composed(file)
        if not (match := anyone.fullmatch(name)):
            continue
        if match["id"] not in known and known:
            stars = ["*?"] if guess or "*" not in pattern.partition("{id}")[0] else ["*?", "*"]
            someone = someone or [_compile(pattern, f"(?-i:{longest_first})", s) for s in stars]
            if first := someone[0].fullmatch(name):
                match, last = first, someone[-1].fullmatch(name) if someone[1:] else None
                if last and last.start("id") >= first.end("id") and last["id"] != first["id"]:
                    raise UserError(
                        f"'{file}' could be of '{first['id']}' or of '{last['id']}'. In `files`, "
                        "write out the text beside {id} in place of *."
                    )
        fields = match.groupdict()
        date = fields.get("date") and _date(fields["date"], file)
        found.append(Found(known.get(match["id"], match["id"]), fields.get("task"), date, file))
    if required and not found:
        near = get_close_matches(pattern, files[:2000], n=1, cutoff=0)
        hint = f"The closest file is '{near[0]}'" if near else "The folder is empty"
        raise UserError(f"the pattern '{pattern}' matches no file. {hint}. Correct `files`.")
    return _one_spelling_per_task(found)


def _compile(pattern: str, id: str, star: str = "*?") -> re.Pattern[str]:
    tokens = [token for token in TOKEN.split(_composed(pattern)) if token]
    parts = []
    for place, token in enumerate(tokens):
        if token in ("*", "**/"):
            parts.append(f"[^/]{star}" if token == "*" else "(?:[^/]+/)*")
        elif not TOKEN.fullmatch(token):
            parts.append(re.escape(token))
        elif token in tokens[:place]:
            parts.append(f"(?P={token[1:-1]})")
        else:
            parts.append(f"(?P<{token[1:-1]}>{FIELDS.get(token, id)})")
        pair = tokens[place : place + 2]
        if "{id}" in pair and set(pair) & set(OPEN_ENDED):
            parts.append(BOUNDARY)
    return re.compile("".join(parts), re.IGNORECASE)


def _composed(text: str) -> str:
    """A Mac stores é as two characters."""
    return unicodedata.normalize("NFC", text)


def _date(text: str, file: str) -> str:
    try:
        return datetime.date.fromisoformat(re.sub(r"\D", "", text)).isoformat()
    except ValueError:
        raise UserError(f"'{file}' has no real date in its name. Write it as 2025-04-03.") from None


def _one_spelling_per_task(found: list[Found]) -> list[Found]:
    """`Neutral` and `neutral` are one task, in this study and in any that its models score."""
    return [item._replace(task=item.task and item.task.casefold()) for item in found]
