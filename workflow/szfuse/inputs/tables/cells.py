"""From a file to a grid of text cells under their headings, whatever its format."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import pyarrow.parquet as pq
lazy from openpyxl import load_workbook

from szfuse.config.base import suggest
from szfuse.config.tables import TableFile
from szfuse.errors import UserError
from szfuse.inputs.sizes import refuse_oversized, table_kind

MAX_COLUMNS = 100_000
MAX_CELLS = 50_000_000
MAX_CELL_CHARACTERS = 1_000_000
MAX_TITLE_ROWS = 100
CELLS_AT_ONCE = 100_000
BLANKS = " \t\r\n\u00a0\u202f\u2009\u3000\u200b\ufeff\x1a"
OTHER_FORMATS = {
    ".xls",
    ".xlsb",
    ".ods",
    ".numbers",
    ".sav",
    ".dta",
    ".mat",
    ".json",
    ".gz",
    ".zip",
}


class BadCell(UserError):
    """A cell that cannot be read. `discreet` is the message without the cell's content."""

    def __init__(self, row: int, heading: str, cell: object, fault: str, remedy: str) -> None:
        place = f"row {row}, column '{heading}'"
        super().__init__(f"{place}: '{str(cell)[:40]}' {fault}. {remedy}")
        self.discreet = f"{place}: the cell {fault}. {remedy}"


@dataclass(frozen=True)
class Grid:
    """Trimmed text, column by column. An empty cell is an empty string."""

    headings: list[str]
    columns: list[pa.Array]
    rows: np.ndarray
    """Each row's number as a spreadsheet shows it."""
    separator: str | None = None


def read_grid(path: Path, settings: TableFile, id_heading: str | None) -> Grid:
    """The header is the first row that holds `id_heading`, or else the first with several cells."""
    suffix, kind = path.suffix.lower(), table_kind(path)
    if not path.is_file():
        beside = [other.name for other in path.parent.glob("[!.]*") if other.is_file()]
        raise UserError(f"there is no such file. {suggest(path.name, sorted(beside))}")
    if suffix in OTHER_FORMATS:
        raise UserError(f"{suffix} files are not read. Save the table as CSV, xlsx or parquet.")
    refuse_oversized(path, kind)
    try:
        if kind == "workbook":
            return _from_workbook(path, settings.sheet, id_heading)
        if suffix in {".parquet", ".pq"}:
            return _from_parquet(path)
        return _from_text(path, settings.encoding, id_heading)
    except OSError as error:
        raise UserError(
            f"it cannot be read ({error.strerror or 'damaged'}). Copy it again."
        ) from None


def tidy(heading: str) -> str:
    """A heading on one line, without stray spaces."""
    return " ".join(heading.strip(BLANKS).split())


def _from_text(path: Path, encoding: str, id_heading: str | None) -> Grid:
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    try:
        with path.open(
            encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline=""
        ) as stream:
            top = list(islice(stream, MAX_TITLE_ROWS + 1))
            readings = {mark: list(_records(top, mark, strict=False)) for mark in "\t,;|"}
            separator, start = _find_header(readings, id_heading)
            if path.stat().st_size > MAX_CELLS:  # Counting is several times quicker than storing.
                stream.seek(0)
                width = len(readings[separator][start])
                body = filter(any, islice(_records(stream, separator), start + 1, None))
                _check_size(sum(1 for _ in islice(body, MAX_CELLS // width + 1)), width)
            stream.seek(0)
            return _assemble(islice(_records(stream, separator), start, None), start, separator)
    except UnicodeError:
        raise UserError(
            f"it is not {encoding} text. Save it as 'CSV UTF-8' or xlsx, or set its 'encoding': "
            "cp1252 for a Western European Excel's 'CSV', utf-16 for its 'Unicode Text'."
        ) from None


def _records(lines: Iterable[str], separator: str, strict: bool = True) -> Iterator[list[str]]:
    row = 0
    try:
        for record in csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict):
            row += 1
            yield record
    except csv.Error:
        if strict:
            raise UserError(
                f"row {row + 1} has a stray quotation mark, or a cell of over "
                f"{MAX_CELL_CHARACTERS:,} characters. Mend it, or save the table from a spreadsheet."
            ) from None


def _header_row(rows: Sequence[list[str]], id_heading: str | None) -> int | None:
    for number, row in enumerate(rows):
        cells = [tidy(cell).casefold() for cell in row]
        if id_heading.casefold() in cells if id_heading else sum(map(bool, cells)) > 1:
            return number
    return None


def _find_header(readings: dict[str, list[list[str]]], id_heading: str | None) -> tuple[str, int]:
    """Of several readings of a file's top, the one with the widest header, and that header's place."""
    places = {key: _header_row(rows, id_heading) for key, rows in readings.items()}
    found = [(key, place) for key, place in places.items() if place is not None]
    if found:
        return max(found, key=lambda pair: len(readings[pair[0]][pair[1]]))
    tops = [*rows[:5] for rows in readings.values()]
    if not any(tidy(cell) for row in tops for cell in row):
        raise UserError("it is empty. Save the table again.")
    # Only a top row of short cells is quoted: any other may hold a person's own words.
    firsts = [*rows[:1] for rows in readings.values()]
    likeliest = max(firsts, key=lambda row: sum(map(bool, row)))
    headings = [tidy(cell) for cell in likeliest if 0 < len(cell) <= 30]
    raise UserError(
        f"no row holds the heading '{id_heading}'. Set 'id' to the id column's heading. "
        + (suggest(id_heading or "", headings) if len(headings) > 1 else "")
    )


def _assemble(records: Iterator[list[str]], start: int, separator: str | None) -> Grid:
    header = next(records)
    width = len(header)
    _check_size(1, width)
    chunks, numbers, short = [], [], []
    pending: list[str] = []
    for number, record in enumerate(records, start + 2):
        if record == header or not "".join(record).strip(BLANKS):
            continue
        if len(record) > width and "".join(record[width:]).strip(BLANKS):
            raise UserError(
                f"row {number} has {len(record)} cells under {width} headings. Give every column "
                "a heading, and put quotes around a cell that holds the separator."
            )
        if 1 < len(record) < width:
            short.append(number)
        pending += record if len(record) == width else (record + [""] * width)[:width]
        numbers.append(number)
        if len(pending) >= CELLS_AT_ONCE:
            _check_size(len(numbers), width)
            chunks.append(pa.array(pending, pa.string()))
            pending = []
    _check_size(len(numbers), width)
    if separator and len(numbers) > 1 and short == numbers[-1:] and header[-1]:
        raise UserError(
            f"its last row, {short[0]}, ends early, so the file seems cut short. "
            "Copy it again, or complete the row."
        )
    cells = pc.utf8_trim(pa.concat_arrays([*chunks, pa.array(pending, pa.string())]), BLANKS)
    starts = np.arange(len(numbers)) * width
    columns = [cells.take(starts + place) for place in range(width)]
    return Grid([tidy(cell) for cell in header], columns, np.array(numbers, int), separator)


def _check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise UserError(
            f"it is over the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Leave out the columns that you do not need."
        )


def _from_workbook(path: Path, sheet: str | None, id_heading: str | None) -> Grid:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            closing(load_workbook(path, read_only=True, data_only=True)) as book,
        ):
            sheets = {page.title: page for page in book.worksheets}
            if sheet is not None and sheet not in sheets:
                raise UserError(f"it has no sheet '{sheet}'. {suggest(sheet, sheets)}")
            shown = [name for name, page in sheets.items() if page.sheet_state == "visible"]
            tops = {
                name: list(islice(_sheet_rows(sheets[name]), MAX_TITLE_ROWS + 1))
                for name in ([sheet] if sheet else shown)
            }
            holders = [name for name in tops if _header_row(tops[name], id_heading) is not None]
            if len(holders) > 1:
                raise UserError(f"several sheets could be meant. Set 'sheet' to one of {holders}.")
            name, start = _find_header(tops, id_heading)
            return _assemble(islice(_sheet_rows(sheets[name]), start, None), start, None)
    except UserError, OSError:
        raise
    except Exception:  # openpyxl passes on whatever its zip and XML parsers raise.
        raise UserError(
            "it is damaged, has a password or is no workbook. Save it again as xlsx."
        ) from None


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some writers record a wrong size.
    for row in sheet.iter_rows():
        yield [_as_shown(cell) for cell in row]


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    if isinstance(value, int) and re.fullmatch("0+", cell.number_format or ""):
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _from_parquet(path: Path) -> Grid:
    try:
        with pq.ParquetFile(path) as file:
            _check_size(file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
        columns = [column.combine_chunks().cast(pa.string()) for column in table.columns]
    except pa.ArrowException:
        raise UserError(
            "it is damaged, or its cells are not plain numbers, dates and text. Save it again."
        ) from None
    return Grid(
        [tidy(heading) for heading in table.column_names],
        [pc.utf8_trim(column.fill_null(""), BLANKS) for column in columns],
        np.arange(1, table.num_rows + 1),
    )
