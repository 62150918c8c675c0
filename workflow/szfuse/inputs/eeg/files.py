"""The files that belong to a recording, beside the one that the pattern finds."""

import re
from collections.abc import Callable
from itertools import count, takewhile
from pathlib import Path

HEADER_BYTES = 2**16


def side_files(path: Path) -> list[Path]:
    """Those that exist. Their content belongs in the recording's key."""
    suffix = path.suffix.lower()
    if suffix == ".vhdr":
        with path.open("rb") as file:
            names = re.findall(rb"(?im)^(?:Data|Marker)File\s*=(.+)$", file.read(HEADER_BYTES))
        # Older recorders write the names in the code page of Windows.
        texts = [
            name.strip().decode(code, "replace") for name in names for code in ("utf-8", "cp1252")
        ]
        found = [path.parent / text for text in texts if "\0" not in text and len(text) < 200]
        found += [path.with_suffix(".eeg"), path.with_suffix(".vmrk")]
    elif suffix == ".set":
        found = [path.with_suffix(".fdt")]
    elif suffix == ".fif" and "split-01" in path.name:
        found = _parts(lambda n: path.with_name(path.name.replace("split-01", f"split-{n + 1:02}")))
    elif suffix == ".fif":
        found = _parts(lambda n: path.with_stem(f"{path.stem}-{n}"))
    else:
        found = []
    return [file for file in dict.fromkeys(found) if file.is_file()]


def _parts(part: Callable[[int], Path]) -> list[Path]:
    return list(takewhile(Path.is_file, map(part, count(1))))
