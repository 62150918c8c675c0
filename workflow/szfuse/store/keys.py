"""Hashes of values and of files."""

import hashlib
import json
from pathlib import Path
from typing import Any

LENGTH = 16


def key_of(*parts: Any) -> str:
    """A key for JSON values and settings. The order of a mapping's entries does not count."""
    text = json.dumps(parts, sort_keys=True, default=lambda part: part.model_dump(mode="json"))
    return hashlib.sha256(text.encode()).hexdigest()[:LENGTH]


def seed_of(*parts: Any) -> int:
    """A 31-bit seed for the random stream that these values name."""
    return int(key_of(*parts), 16) % 2**31


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:LENGTH]
