"""From exhibits to a self-contained page. Users' text is always escaped."""

import base64
import re
from collections.abc import Callable
from functools import partial
from math import floor, log10
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import pandas as pd

from szfuse.store.atomic import atomic

ACRONYMS = {"auc", "f1", "mcc", "sd", "ppv", "npv", "eeg", "lrp", "smote"}
WORDS = {"holm": "Holm", "wilcoxon": "Wilcoxon", "brier": "Brier", "hz": "Hz", "db": "dB"}
OWN_NAME = re.compile(r"[a-z][a-z0-9_.]*")
P_VALUE = re.compile(r"(.*_)?p")
LONG_TEXT = 28


class Grid(NamedTuple):
    """A table as text. Each cell is its value and its interval, if any."""

    headings: list[str]
    styles: list[str]
    rows: list[list[tuple[str, str]]]
    hidden: int


def number(value: Any, decimals: int | None = None) -> str:
    """Any cell as text. By default a number has three decimals, or fewer as it grows."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{value:,}"
    if isinstance(value, pd.Timestamp):
        return value.date().isoformat()
    if not isinstance(value, Real):
        return str(value)
    size = abs(float(value))
    if decimals is None:
        decimals = 3 if size < 10 else 1 if size < 1000 else 0
    return f"{round(float(value), decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def heading(name: str) -> str:
    """Snake case as words. Any other name is a user's, and stays as it is."""
    if not OWN_NAME.fullmatch(name) or name == "p":
        return name
    text = " ".join(w.upper() if w in ACRONYMS else WORDS.get(w, w) for w in name.split("_"))
    return text[0].upper() + text[1:]


def _writer(name: str, values: pd.Series) -> Callable[[Any], str]:
    """How to write a column of numbers: as p-values, counts, tiny numbers or plain ones."""
    if P_VALUE.fullmatch(name):
        return p_value
    sizes = values.dropna().astype(float).abs()
    if sizes.max() > 1 and (sizes % 1 == 0).all():
        return partial(number, decimals=0)
    if sizes.max() >= 10 and sizes.min() >= 1:
        return partial(number, decimals=1)
    if 0 < sizes.max() < 0.01 and name != "difference":
        return partial(number, decimals=min(8, 2 - floor(log10(sizes.max()))))
    return number


def grid(frame: pd.DataFrame, limit: int | None = None) -> Grid:
    """The columns `x`, `x_low` and `x_high` become one."""
    shown = frame.iloc[:limit].rename(columns=str)
    ranged = [name for name in shown if f"{name}_low" in shown and f"{name}_high" in shown]
    limits = {f"{name}_{side}" for name in ranged for side in ("low", "high")}
    headings, styles, columns = [], [], []
    for name, values in shown.items():
        if name in limits:
            continue
        numeric = pd.api.types.is_numeric_dtype(values)
        texts = list(map(_writer(name, values) if numeric else number, values))
        spans = [""] * len(texts)
        if name in ranged:
            ends = zip(shown[f"{name}_low"], shown[f"{name}_high"], strict=True)
            spans = ["" if pd.isna(a) else f"{number(a, 2)} to {number(b, 2)}" for a, b in ends]
        long = max(map(len, texts), default=0) > LONG_TEXT
        headings.append(heading(name))
        styles.append("number" if numeric else "long" if long else "text")
        columns.append(list(zip(texts, spans, strict=True)))
    rows = [list(row) for row in zip(*columns, strict=True)]
    return Grid(headings, styles, rows, len(frame) - len(shown))


def _columns(frame: pd.DataFrame, names: str) -> pd.DataFrame:
    """These columns, in this order, each with its interval."""
    wanted = (f"{name}{side}" for name in names.split() for side in ("", "_low", "_high"))
    return frame[[name for name in wanted if name in frame]]


def _embedded(png: Path) -> str:
    return f"data:image/png;base64,{base64.b64encode(png.read_bytes()).decode()}"


def _pixels_across(png: Path) -> int:
    with png.open("rb") as file:
        return int.from_bytes(file.read(20)[16:])


def _listed(names: Any) -> str:
    *first, last = ["EEG" if name == "eeg" else str(name) for name in names] or ["none"]
    return f"{', '.join(first)} and {last}" if first else last


def render(template: str, path: Path, **context: Any) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "number": number,
        "p_value": p_value,
        "heading": heading,
        "grid": grid,
        "columns": _columns,
        "embedded": _embedded,
        "pixels_across": _pixels_across,
        "listed": _listed,
        "g": "{:g}".format,
        "percent": lambda share: "n/a" if pd.isna(share) else f"{share:.0%}",
    }
    with atomic(path) as draft:
        environment.get_template(template).stream(context).dump(str(draft), encoding="utf-8")
