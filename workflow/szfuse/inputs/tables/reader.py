"""The one table reader, for participants, features, visits and journals."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from szfuse.config.base import suggest
from szfuse.config.tables import TableFile
from szfuse.errors import UserError
from szfuse.inputs.tables.cells import BadCell, Grid, read_grid, tidy
from szfuse.inputs.tables.dates import read_dates
from szfuse.inputs.tables.headings import matching
from szfuse.inputs.tables.numbers import NumberReader

MISSING = pa.array(
    ["", *["NA", "N/A", "n/a", "n.a.", "NaN", "nan", "NaT", "#N/A", "<NA>", "NULL", "null"]]
)
SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "sd"}
ROW_COUNTER = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__|rownames")


def read_table(
    raw: Path,
    settings: TableFile,
    id_column: str,
    *,
    text: Sequence[str] = (),
    dates: Sequence[str] = (),
    unique: bool = True,
    others: Sequence[str] | Callable[[list[str]], Sequence[str]] | None = None,
    empty_ok: bool = False,
    private: bool = False,
) -> pd.DataFrame:
    """A table with a text column `id`, indexed by the row numbers that the user sees.

    Columns in `text` stay as typed, and those in `dates` become days. The `others` become float64,
    or text if they hold words. They are all the rest by default; name them, or pick them from the
    headings with a function, and the columns left out cannot be at fault. No message about a
    `private` table quotes a cell.
    """
    heading = settings.id or id_column
    try:
        grid = read_grid(raw / settings.file, settings, tidy(heading))
        if not (len(grid.rows) or empty_ok):
            raise UserError("it has headings but no rows. Save the table again.")
        cells = _named_columns(grid, [heading, *text, *dates, *_names(others)])
        ids = _checked_ids(cells[heading], grid.rows, unique)
        rest = [name for name in cells if name not in {heading, "id"}]
        if others is not None:
            used = {*text, *dates, *(others(rest) if callable(others) else others)}
            rest = [name for name in rest if name in used]
        columns = _typed(cells, rest, grid, settings, text, dates)
    except UserError as error:
        message = error.discreet if private and isinstance(error, BadCell) else error
        raise UserError(f"{settings.file}: {message}") from None
    copies = {heading: ids} if heading in text else {}
    return pd.DataFrame({"id": ids, **copies, **columns}, index=pd.Index(grid.rows, name="row"))


def _names(others: object) -> Sequence[str]:
    return others if isinstance(others, Sequence) else ()


def _named_columns(grid: Grid, wanted: Sequence[str]) -> dict[str, pa.Array]:
    """The columns by heading. A wanted one may differ in case, and takes the wanted spelling."""
    spelling = {tidy(name).casefold(): name for name in wanted if name not in grid.headings}
    cells: dict[str, pa.Array] = {}
    for place, (found, column) in enumerate(zip(grid.headings, grid.columns, strict=True)):
        name = found if found in wanted else spelling.get(found.casefold(), found)
        if name in cells:
            raise UserError(f"the heading '{name}' appears twice. Rename or delete one column.")
        if name and (name in wanted or not ROW_COUNTER.fullmatch(name)):
            cells[name] = column
        elif not name and place > 0 and any(column.to_pylist()):
            raise UserError(f"column {place + 1} has values but no heading. Name or delete it.")
    for name in wanted:
        if name not in cells:
            raise UserError(f"it has no column '{name}'. {suggest(name, cells)}")
    return cells


def _checked_ids(
    cells: pa.Array, rows: np.ndarray, unique: bool
) -> pd.api.extensions.ExtensionArray:
    blank = pc.is_in(cells, MISSING).to_numpy(zero_copy_only=False)
    if blank.any():
        raise UserError(f"row {rows[blank][0]} has no id. Fill it in or delete the row.")
    ids = cells.to_pylist()
    if ids and ids[-1].casefold() in SUMMARIES:
        raise UserError(f"row {rows[-1]}, '{ids[-1]}', is a summary and no person. Delete the row.")
    commonest, count = max(Counter(ids).items(), key=lambda item: item[1], default=("", 0))
    if unique and count > 1:
        first, second = [row for row, each in zip(rows, ids, strict=True) if each == commonest][:2]
        raise UserError(
            f"rows {first} and {second} have the same id, '{commonest}'. Keep one row per person."
        )
    return pd.array(ids, dtype="str")


def _typed(
    cells: dict[str, pa.Array],
    names: list[str],
    grid: Grid,
    settings: TableFile,
    text: Sequence[str],
    dates: Sequence[str],
) -> dict[str, object]:
    words = {*text, *matching(settings.text, list(cells))}
    declared = settings.missing if isinstance(settings.missing, dict) else {"*": settings.missing}
    codes = [(matching([key], list(cells)), listed) for key, listed in declared.items() if listed]
    numbers = NumberReader(grid.rows, settings.decimal, grid.separator)
    columns: dict[str, object] = {}
    for name in names:
        column = _blanked(cells[name], [c for where, some in codes if name in where for c in some])
        if name in dates:
            columns[name] = read_dates(name, column.to_pylist(), grid.rows, settings.date_order)
        elif name in words or not numbers.add(name, column):
            columns[name] = pd.array(column.to_pylist(), dtype="str")
    columns.update(numbers.finish())
    return {name: columns[name] for name in names}


def _blanked(cells: pa.Array, codes: list[str]) -> pa.Array:
    """Null where a cell is missing. The code 999 also stands for 999.0 and 999,00."""
    missing = pc.is_in(cells, MISSING)
    if codes:
        spelled = "|".join(re.escape(code).replace(r"\.", "[.,]") for code in codes)
        missing = pc.or_(missing, pc.match_substring_regex(cells, f"(?i)^({spelled})([.,]0+)?$"))
    return pc.if_else(missing, pa.scalar(None, pa.string()), cells)
