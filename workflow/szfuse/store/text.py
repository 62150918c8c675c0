"""JSON and CSV files, written atomically."""

import json
from pathlib import Path
from typing import Any

lazy import pandas as pd

from szfuse.store.atomic import atomic

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any, indent: int | None = 2) -> None:
    """NumPy's arrays and scalars are written as lists and numbers."""
    text = json.dumps(value, indent=indent, default=lambda item: item.tolist())
    with atomic(path) as draft:
        draft.write_bytes(f"{text}\n".encode())


def write_csv(path: Path, frame: pd.DataFrame, decimals: int = 4) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = frame.round(dict.fromkeys(frame.select_dtypes("floating"), decimals))
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime"]):
        safe[column] = safe[column].astype(object).map(_as_text)
    with atomic(path) as draft:
        safe.rename(columns=_as_text).to_csv(draft, index=False, lineterminator="\n")


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
