"""Answers that the planner keeps between runs. Deleting them costs only time."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from szfuse.store.keys import hash_file
from szfuse.store.text import read_json, write_json


def signature(path: str | Path) -> str:
    """Changes when the file does. Unlike the modification time, `ctime` cannot be set back."""
    stat = os.stat(path)  # noqa: PTH116 (a no-op asks about thousands of files)
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}:{path}"


class Memo:
    def __init__(self, path: Path | None = None) -> None:
        self._path = path
        self._stored: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        if path:
            with suppress(FileNotFoundError, ValueError):
                self._stored = read_json(path)

    def get(self, key: str, compute: Callable[[], Any]) -> Any:
        """The JSON value for a key that covers everything it depends on."""
        if key not in self._used:
            self._used[key] = self._stored[key] if key in self._stored else compute()
        return self._used[key]

    def of_file(self, question: str, path: str | Path, compute: Callable[[Path], Any]) -> Any:
        return self.get(f"{question}:{signature(path)}", lambda: compute(Path(path)))

    def hash(self, path: str | Path) -> str:
        return self.of_file("hash", path, hash_file)

    def hash_tree(self, path: Path) -> dict[str, str]:
        """The hash of a file, or of each file in a folder by its path there."""
        files = sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]
        return {file.relative_to(path).as_posix(): self.hash(file) for file in files}

    def is_whole(self, seal: str | Path) -> bool:
        """Whether an artefact's files are all there, as they were written."""
        folder = str(seal).rpartition("/")[0]
        try:
            files = self.of_file("seal", seal, lambda path: read_json(path)["files"])
            return all(self.hash(f"{folder}/{name}") == known for name, known in files.items())
        except FileNotFoundError, ValueError, KeyError:
            return False

    def save(self) -> None:
        """Keep the answers that this run used."""
        if self._path and self._used.keys() != self._stored.keys():
            write_json(self._path, self._used, indent=None)
