"""Where a table is and how it was saved."""

import codecs
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from szfuse.config.base import Settings


class TableFile(Settings):
    """A CSV, TSV, xlsx or parquet file under the study's raw folder."""

    file: str
    """The table's path under the raw folder."""
    id: str | None = None
    """The heading of the id column. By default, the same as in the participants table."""
    sheet: str | None = None
    """The sheet of a workbook. By default, the only one that holds the id column."""
    missing: tuple[str, ...] | dict[str, tuple[str, ...]] = ()
    """Codes that mean "missing": a list for all columns, or a list for each heading or pattern."""
    text: tuple[str, ...] = ()
    """The headings or patterns of columns that hold categories, even where they look like numbers."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. By default, the one that the table's numbers settle."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    """How to read a date such as 03/04/2025. By default, the order that its column settles."""
    encoding: str = "utf-8"
    """The character set of a text file, such as `cp1252` or `utf-16`."""

    @model_validator(mode="before")
    @classmethod
    def _accept_a_bare_path(cls, values: Any) -> Any:
        return {"file": values} if isinstance(values, str) else values

    @field_validator("missing", mode="before")
    @classmethod
    def _accept_a_bare_code(cls, codes: Any) -> Any:
        if isinstance(codes, dict):
            return {heading: _listed(value) for heading, value in codes.items()}
        return _listed(codes)

    @field_validator("file", "mapping", "maps", check_fields=False)
    @classmethod
    def _stays_in_the_raw_folder(cls, path: str | None) -> str | None:
        if path is None:
            return None
        tidy = PurePosixPath(path.replace("\\", "/"))
        if tidy.is_absolute() or ".." in tidy.parts:
            raise ValueError("the path must stay inside the study's raw folder")
        return str(tidy)

    @field_validator("encoding")
    @classmethod
    def _is_a_character_set(cls, name: str) -> str:
        try:
            "a".encode(name)
        except LookupError:
            raise ValueError(f"unknown character set '{name}'. Try cp1252 or utf-16") from None
        return codecs.lookup(name).name

    def files(self) -> list[str]:
        """Every raw file that this table reads."""
        return [self.file]


class FeatureTable(TableFile):
    """A table of features with one row per person."""

    columns: tuple[str, ...] | None = None
    """The headings, or patterns such as `FNC*`, to use. By default, all."""
    drop: tuple[str, ...] = ()
    """The headings or patterns to leave out."""
    connectivity: bool = False
    """Whether the columns are one triangle of a correlation matrix."""
    mapping: str | None = None
    """A table with a row for each connectivity column: its name or number, and its two nodes."""
    order: Literal["upper", "lower"] | None = None
    """The triangle, read by rows (nilearn's is `lower`). By default, the one with valid matrices."""
    scale: Literal["r", "z"] | None = None
    """Correlations or their Fisher z. By default, the one that gives valid matrices."""
    maps: str | None = None
    """A 4-D NIfTI file of the ICA components' maps, on which the top components are drawn."""

    @model_validator(mode="after")
    def _matrix_settings_agree(self) -> Self:
        if not self.connectivity and (self.mapping or self.order or self.scale):
            raise ValueError("mapping, order and scale describe a matrix: add 'connectivity: true'")
        if self.mapping and self.order:
            raise ValueError("the mapping file gives the order: remove 'order' or 'mapping'")
        return self

    def files(self) -> list[str]:
        return [path for path in (self.file, self.mapping, self.maps) if path]


def _listed(codes: Any) -> Any:
    return [codes] if isinstance(codes, (str, int, float)) else codes
