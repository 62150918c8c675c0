"""The largest files that are read. Larger ones are refused before they are hashed."""

from pathlib import Path

from szfuse.errors import UserError

MAX_MEGABYTES = {"table": 1000, "workbook": 200, "recording": 8000}


def table_kind(path: Path) -> str:
    return "workbook" if path.suffix.lower() in {".xlsx", ".xlsm"} else "table"


def refuse_oversized(path: Path, kind: str) -> None:
    if path.stat().st_size > (limit := MAX_MEGABYTES[kind]) * 10**6:
        size = f"{limit} MB" if limit < 1000 else f"{limit // 1000} GB"
        remedy = "Shorten it" if kind == "recording" else "Split its columns over several files"
        raise UserError(f"it is over the limit of {size}. {remedy}.")
