"""Range checks of clinical scales, recognised by their columns' usual headings."""

import re
from pathlib import PurePosixPath
from typing import NamedTuple

import pandas as pd

from szfuse.errors import UserError


class Scale(NamedTuple):
    name: str
    heading: str
    """Matches a whole heading, so that `panss_change` or `gaf_z` is left alone."""
    low: int
    high: int


_TOTAL = "(total|tot|sum|t)?"
_NUMBER = r"(q|i|item)?\d\d?"
_ENDING = (
    r"(sub)?(scale)?(total|tot|sum)?(score)?(baseline|bl|screening|(visit|week|month|v|w)\d+)?"
)

SCALES = (
    Scale("a PANSS subscale", "panss(positive|pos|p|negative|neg|n)", 7, 49),
    Scale("the PANSS general subscale", "panss(general(psychopathology)?|gen|g)", 16, 112),
    Scale("the PANSS total", f"panss{_TOTAL}", 30, 210),
    Scale("a PANSS score", "panss(6|8|14|30)", 1, 210),  # an item, or the total of that version
    Scale("a PANSS item", r"panss(item|q)?[png]?\d\d?", 1, 7),
    Scale("a BPRS total", "bprs(t|total|tot)(16|18|19|24)", 16, 168),
    Scale("a BPRS total", f"bprs{_TOTAL}", 16, 168),
    Scale("a BPRS score", "bprs(16|18|19|24)", 1, 168),  # an item, or the total of that version
    Scale("a BPRS item", f"bprs{_NUMBER}", 1, 7),
    Scale("the GAF", "gaf(s|f|symptoms?|function(ing)?|current)?", 0, 100),
    Scale("the MADRS total", f"madrs{_TOTAL}", 0, 60),
    Scale("a MADRS item", f"madrs{_NUMBER}", 0, 6),
)
_BARE_PANSS_ITEMS = {f"{group}{number}" for group in "pn" for number in range(1, 8)}


def check_scales(frame: pd.DataFrame, file_name: str) -> None:
    """Name the first cell that its scale cannot hold. The frame's index holds the row numbers."""
    headings = {column: _plain(str(column)) for column in frame.columns}
    stem = _plain(PurePosixPath(file_name).stem)
    table_of = "panss" if set(headings.values()) >= _BARE_PANSS_ITEMS else stem
    for column, heading in headings.items():
        scale = _scale(heading) or _scale(table_of + heading)
        if scale is None:
            continue
        values = pd.to_numeric(frame[column], errors="coerce")
        wrong = values[(values < scale.low) | (values > scale.high)]
        if len(wrong):
            more = f" ({len(wrong) - 1} more in this column)" if len(wrong) > 1 else ""
            raise UserError(
                f"{file_name}: row {wrong.index[0]}, column '{column}': {wrong.iloc[0]:g} is outside"
                f" {scale.low} to {scale.high}, the range of {scale.name}{more}. Correct it, or list"
                " it under `missing` if it is a code. If the column holds a change or a rescaled"
                f" score, say so in its heading: '{column}_rescaled'."
            )


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _scale(heading: str) -> Scale | None:
    if not heading.startswith(("panss", "bprs", "gaf", "madrs")):
        return None
    return next((scale for scale in SCALES if re.fullmatch(scale.heading + _ENDING, heading)), None)
