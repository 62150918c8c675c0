"""What an analysis returns: tables, figures and findings for the pages.

All but `private` exhibits reach the shareable report, and their tables reach git, so they must
hold aggregates alone.
"""

from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from szfuse.store.text import read_json, write_json

Section = Literal["data", "results", "controls", "explanations"]


@dataclass(frozen=True, kw_only=True)
class Exhibit:
    name: str
    """A file stem in snake case. A model's own exhibits get its name in front when saved."""
    title: str
    caption: str = ""
    section: Section = "explanations"
    private: bool = False
    """Whether it belongs on the quality page alone."""
    model: str | None = None
    """Filled in when a model's own exhibits are saved."""


@dataclass(frozen=True, kw_only=True)
class Table(Exhibit):
    frame: pd.DataFrame = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class Figure(Exhibit):
    figure: Any = field(repr=False)
    """A matplotlib figure from `explain.figures`. Once loaded, the path of its PNG; a PDF lies beside it."""


@dataclass(frozen=True, kw_only=True)
class Finding(Exhibit):
    """A plain sentence, in `caption`."""

    warning: bool = False
    """Whether it undermines the result, and so belongs at the top of the report."""


def save_figure(figure: Any, png: Path, *, simulated: bool, dpi: int = 130) -> None:
    """As PNG and PDF. A figure travels without its report, so it says itself if it is simulated."""
    if simulated:
        figure.suptitle("Simulated data", x=0.995, ha="right", fontsize=8, color="#555555")
    # Laying the figure out once, by hand, spares each format a second drawing.
    figure.get_layout_engine().execute(figure)
    figure.set_layout_engine(None)
    figure.savefig(png, dpi=dpi, metadata={"Software": None})
    figure.savefig(png.with_suffix(".pdf"), metadata={"CreationDate": None})


def save_exhibits(
    exhibits: list[Exhibit], folder: Path, model: str | None = None, *, simulated: bool = False
) -> None:
    entries = []
    for exhibit in exhibits:
        name = f"{model}_{exhibit.name}" if model else exhibit.name
        entry = {item.name: getattr(exhibit, item.name) for item in fields(Exhibit)}
        if isinstance(exhibit, Table):
            exhibit.frame.to_parquet(folder / f"{name}.parquet", index=False)
        elif isinstance(exhibit, Figure):
            save_figure(exhibit.figure, folder / f"{name}.png", simulated=simulated)
        else:
            entry = asdict(exhibit)
        entries.append(entry | {"name": name, "model": model, "type": type(exhibit).__name__})
    write_json(folder / "exhibits.json", entries)


def load_exhibits(folder: Path) -> list[Exhibit]:
    exhibits: list[Exhibit] = []
    for entry in read_json(folder / "exhibits.json"):
        kind, stem = entry.pop("type"), entry["name"]
        if kind == "Table":
            exhibits.append(Table(**entry, frame=pd.read_parquet(folder / f"{stem}.parquet")))
        elif kind == "Figure":
            exhibits.append(Figure(**entry, figure=folder / f"{stem}.png"))
        else:
            exhibits.append(Finding(**entry))
    return exhibits
