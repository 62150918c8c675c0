"""An artefact is whole when its seal, written last, lists its files with their true hashes."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from szfuse.config.jobs import Shelf
from szfuse.store.atomic import atomic
from szfuse.store.keys import hash_file, key_of
from szfuse.store.text import write_json

SEAL = "artefact.json"


def write_seal(seal: Path, files: list[Path], **facts: Any) -> None:
    hashes = {file.relative_to(seal.parent).as_posix(): hash_file(file) for file in files}
    write_json(seal, {"files": hashes, **facts}, indent=None)


@contextmanager
def sealed_folder(folder: Path, **facts: Any) -> Iterator[Path]:
    """Yield an empty folder that becomes `folder`, sealed, once it is filled."""
    with atomic(folder) as draft:
        draft.mkdir()
        yield draft
        write_seal(draft / SEAL, sorted(p for p in draft.rglob("*") if p.is_file()), **facts)


def recording_seal(shelf: Shelf, person: str, recording_key: str) -> Path:
    """The seal of one recording's artefact. Its values lie beside it, under the same stem."""
    readable = re.sub(r"[^A-Za-z0-9_-]", "_", person)[:40]
    return Path(f"{shelf.folder}/{readable}-{key_of(shelf.key, recording_key)}.json")
