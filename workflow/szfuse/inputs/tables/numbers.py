"""Numbers as people write them, with either decimal mark."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from szfuse.inputs.tables.cells import BadCell

PLACEHOLDERS = pa.array([".", "-", "--", "\u2013", "\u2014", "?"])
SPACERS = " '\u2019\u00a0\u202f\u2009"
MAX_GRADES = 10
"""With more distinct values than this, cells such as `200 mg` are amounts, not categories."""


class NumberReader:
    """Reads a table's columns. Those that both decimal marks fit follow the other columns."""

    def __init__(self, rows: np.ndarray, decimal: str | None, separator: str | None) -> None:
        self.rows = rows
        self.separator = separator
        self.marks = decimal or ".,"
        if separator is None and decimal == ",":
            self.marks = ".,"  # A workbook's true numbers have no mark of their own.
        self.points_group = separator is not None and (separator != "," or decimal == ",")
        self.seen = set(decimal or "")
        self.numbers: dict[str, np.ndarray] = {}
        self.undecided: dict[str, tuple[pa.Array, dict[str, np.ndarray]]] = {}

    def add(self, heading: str, cells: pa.Array) -> bool:
        """Take a column if it holds numbers. One that mostly does is an error."""
        plain = _plain(cells) if "." in self.marks else None
        if plain is not None and not (self.points_group and _may_group_thousands(cells)):
            self.numbers[heading] = plain
            if "." not in self.seen and np.any(plain % 1 > 0) and self.separator:
                self.seen.add(".")
            return True
        cells = pc.if_else(pc.is_in(cells, PLACEHOLDERS), None, cells)
        filled = cells.is_valid().to_numpy(zero_copy_only=False)
        readings = {mark: self._parse(cells, mark) for mark in self.marks}
        whole = {mark: got for mark, got in readings.items() if np.isfinite(got[filled]).all()}
        if not whole:
            self._refuse_if_meant_as_numbers(heading, cells, filled, list(readings.values()))
            return False
        self.numbers[heading] = next(iter(whole.values()))
        if len(whole) == 1:
            self.seen.update(whole)
        elif not np.array_equal(whole["."], whole[","], equal_nan=True):
            self.undecided[heading] = cells, whole
        return True

    def finish(self) -> dict[str, np.ndarray]:
        """The columns taken, once all have been seen."""
        for heading, (cells, readings) in self.undecided.items():
            if len(self.seen) == 1:
                self.numbers[heading] = readings[next(iter(self.seen))]
            elif self.seen or self.separator == ";" or _plain(cells) is None:
                place = int(np.nanargmax(np.abs(readings["."] - readings[","]) > 0))
                fault = f"could be {readings['.'][place]:g} or {readings[','][place]:g}"
                remedy = """Set 'decimal' to "." or ","."""
                raise BadCell(self.rows[place], heading, cells[place], fault, remedy)
        return self.numbers

    def _parse(self, cells: pa.Array, mark: str) -> np.ndarray:
        """NaN where a cell is no number. A column of percentages gives fractions."""
        spacers = SPACERS + ("," if mark == "." else "." * self.points_group)
        percent = bool(pc.all(pc.ends_with(cells, "%")).as_py())
        if percent:
            cells = pc.utf8_rtrim(cells, "%" + SPACERS)
        cells = pc.replace_substring(cells, "\u2212", "-")
        whole = rf"(\d+|[1-9]\d{{0,2}}([{spacers}]\d{{3}})+)"
        pattern = rf"^[+-]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][+-]?\d+)?$"
        cells = pc.if_else(pc.match_substring_regex(cells, pattern), cells, None)
        cells = pc.replace_substring(
            pc.replace_substring_regex(cells, f"[{spacers}]", ""), mark, "."
        )
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
        return values / 100 if percent else values

    def _refuse_if_meant_as_numbers(
        self, heading: str, cells: pa.Array, filled: np.ndarray, readings: list[np.ndarray]
    ) -> None:
        read = max((np.isfinite(values) for values in readings), key=np.sum)
        graded = pc.count_distinct(cells).as_py() <= MAX_GRADES
        unit = "%?" if graded else r"\s*[\pL%/]{0,8}"
        amounts = pc.match_substring_regex(cells, rf"^[<>~$\x{{20ac}}]?-?\d+([.,]\d+)?{unit}$")
        if (
            read | amounts.fill_null(False).to_numpy(zero_copy_only=False)
        ).sum() * 2 > filled.sum():
            place = int(np.argmax(filled & ~read))
            remedy = (
                "Correct it, list it under 'missing', or list the column under 'text' if it holds "
                "categories."
            )
            raise BadCell(self.rows[place], heading, cells[place], "is not a plain number", remedy)


def _plain(cells: pa.Array) -> np.ndarray | None:
    with suppress(pa.ArrowInvalid):
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
        if not np.isinf(values).any():
            return values
    return None


def _may_group_thousands(cells: pa.Array) -> bool:
    """Whether every point in a column could separate thousands, as in 1.234."""
    fits = pc.match_substring_regex(cells, r"^[+-]?(\d+|[1-9]\d{0,2}\.\d{3})$")
    return bool(pc.all(fits).as_py() and pc.any(pc.match_substring(cells, ".")).as_py())
