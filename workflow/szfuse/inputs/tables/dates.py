"""Calendar dates as people write them. The order of day and month is settled by the whole column."""

import re
from collections.abc import Sequence
from datetime import date
from itertools import takewhile

import numpy as np

from szfuse.inputs.tables.cells import BadCell

MONTHS = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
]
TIME = re.compile(
    r"(t|,?\s+)\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|gmt|[+-]\d\d(:?\d\d)?)?$"
)
PARTS = re.compile(r"(\d{1,4}|[a-z]{3,9})[-/., ]+(\d{1,2}|[a-z]{3,9})[-/., ]+(\d{1,4})\.?")
YEARS = range(1900, 2200)


def read_dates(
    heading: str, cells: Sequence[str | None], rows: np.ndarray, order: str | None
) -> np.ndarray:
    """The day of each cell as written, without its time. An empty cell gives NaT."""
    first_row = dict(zip(reversed(cells), rows[::-1], strict=True))
    written = [cell for cell in dict.fromkeys(cells) if cell is not None]
    orders = [order] if order else ["dmy", "mdy"]
    readings = [{cell: _day(cell, each) for cell in written} for each in orders]
    whole = [reading for reading in readings if all(reading.values())]
    if not whole:
        best = max(readings, key=lambda reading: sum(map(bool, reading.values())))
        cell = next(cell for cell in written if best[cell] is None)
        fault = "is not a date, or not in the order of the others"
        remedy = "Write it as year-month-day, such as 2025-04-23."
        raise BadCell(first_row[cell], heading, cell, fault, remedy)
    for cell in written:
        if whole[0][cell] != whole[-1][cell]:
            fault = f"could be {whole[0][cell]} or {whole[-1][cell]}, and no other date settles it"
            raise BadCell(first_row[cell], heading, cell, fault, "Set 'date_order' to dmy or mdy.")
    if not order and (other := _likelier_year_first(whole[0])):
        cell = written[0]
        fault = f"could be {whole[0][cell]} or, with the year first, {other}"
        raise BadCell(first_row[cell], heading, cell, fault, "Set 'date_order' to dmy, mdy or ymd.")
    places: dict[str | None, int] = {cell: place for place, cell in enumerate([*written, None])}
    days = np.array([*whole[0].values(), None], "datetime64[D]").astype("M8[ns]")
    return days[[places[cell] for cell in cells]]


def _likelier_year_first(days: dict[str, date | None]) -> date | None:
    """The first cell read as year-month-day, if the column then covers fewer years.

    24-01-15 and 24-02-03 are also valid as day-month-year, but twelve years apart.
    """
    others = list(takewhile(bool, (_day(cell, "ymd") for cell in days)))
    fewer, years = ({day.year for day in each if day} for each in (others, days.values()))
    return others[0] if len(others) == len(days) and len(fewer) < len(years) else None


def _day(cell: str, order: str) -> date | None:
    text = re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", TIME.sub("", cell.lower()))
    match = (
        PARTS.fullmatch(text)
        or re.fullmatch(r"(\d{4})(\d\d)(\d\d)", text)
        or re.fullmatch(r"(\d\d)([a-z]{3})(\d{4})", text)
    )
    if not match:
        return None
    first, second, _ = match.groups()
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif second.isalpha() and order != "ymd":
        order = "dmy"
    part = dict(zip(order, match.groups(), strict=True))
    named = [number for number, name in enumerate(MONTHS, 1) if name.startswith(part["m"])]
    try:
        year = int(part["y"])
        if len(part["y"]) == 2:
            year += 2000 if year < 69 else 1900
        day = date(year, named[0] if named else int(part["m"]), int(part["d"]))
    except ValueError:
        return None
    return day if year in YEARS else None
