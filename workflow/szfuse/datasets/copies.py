"""A user's copy of a data set: a folder or a zip file, with any zip files inside it."""

import shutil
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from szfuse.errors import UserError

MAX_NESTING = 3
MAX_MEMBER_BYTES = 2 * 10**9


def unpack(source: Path, wanted: Iterable[str], folder: Path) -> None:
    """Copy the files of these names, in any case and from any depth, into `folder`."""
    names = {name.lower(): name for name in wanted}
    if not source.exists():
        raise UserError(f"{source} does not exist. Give the folder or the zip file of your copy.")
    try:
        for path in sorted(source.rglob("[!.]*")) if source.is_dir() else [source]:
            if not path.is_file():
                continue
            with path.open("rb") as file:
                for name, stream in _members(path.name, file, 0):
                    if name in names and not (folder / names[name]).exists():
                        with (folder / names[name]).open("wb") as copy:
                            shutil.copyfileobj(stream, copy)
    except BadZipFile, zlib.error, EOFError, RuntimeError:
        raise UserError(f"{source} is or holds a damaged zip file. Download it again.") from None


def _members(name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]]]:
    """A challenge's unlabelled test set is large, and never opened."""
    name = name.replace("\\", "/").rpartition("/")[2].lower()
    if not name.endswith(".zip"):
        yield name, stream
    elif not name.startswith(("test", ".")) and depth < MAX_NESTING:
        with ZipFile(stream) as archive:
            for member in archive.infolist():
                if member.file_size <= MAX_MEMBER_BYTES:
                    with archive.open(member) as inner:
                        yield from _members(member.filename, inner, depth + 1)
