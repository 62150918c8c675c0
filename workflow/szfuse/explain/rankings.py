"""Ways to show a number for each named feature: ranked bars, and the connectivity matrix."""

from typing import Any

import numpy as np
import pandas as pd

from szfuse.explain.figures import COLOURS, DIVERGING, SEQUENTIAL, new_figure
from szfuse.inputs.samples import Samples
from szfuse.inputs.tables.connectivity import as_matrices
from szfuse.models.table_features import TableFeatures

MAX_NAMED_NODES = 60


def by_column(features: TableFeatures, values: np.ndarray) -> pd.DataFrame:
    """Rows of values under (input, column). A text column's indicators are summed, and so unnamed."""
    keys = [feature[:2] for feature in features.features]
    index = pd.MultiIndex.from_tuples(keys, names=["input", "feature"])
    return pd.DataFrame(values.T, index).groupby(level=[0, 1]).sum().T


def label(samples: Samples, table: str, column: str) -> str:
    """A feature's name, with the two nodes that it joins if it is a connection."""
    notes = samples.table_notes(table)
    ends = [notes["nodes"][place] for place in notes.get("pairs", {}).get(column, ())]
    return f"{column} ({ends[0]} with {ends[1]})" if ends else column


def ranked_table(samples: Samples, frame: pd.DataFrame, count: int) -> pd.DataFrame:
    """The top rows by the first column, with `rank`, `input` and `feature` in front."""
    top = frame.sort_values(frame.columns[0], ascending=False, kind="stable").head(count)
    top = top.reset_index().assign(feature=[label(samples, *key) for key in top.index])
    top.insert(0, "rank", np.arange(1, len(top) + 1))
    return top


def bars(top: pd.DataFrame, columns: dict[str, str]) -> Any:
    """A panel for each of a ranked table's columns, under its axis label, coloured by input."""
    figure, axes = new_figure(1, len(columns), (4.2, 1 + 0.15 * len(top)), sharey=True)
    for axis, (column, title) in zip(axes[0], columns.items(), strict=True):
        for number, (name, rows) in enumerate(top.groupby("input")):
            axis.barh(rows["rank"], rows[column], color=COLOURS[(number + 2) % 8], label=name)
        axis.set(xlabel=title, ylim=(len(top) + 0.6, 0.4))
    axes[0, 0].set_yticks(top["rank"], [name[:45] for name in top["feature"]], fontsize=7)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return figure


def connectivity_tables(samples: Samples, names: list[str]) -> list[str]:
    return [name for name in names if "pairs" in samples.table_notes(name)]


def as_matrix(notes: dict[str, Any], values: pd.Series) -> np.ndarray:
    """Values by heading, laid out node by node. Absent headings and the diagonal are NaN."""
    row = values.reindex(list(notes["pairs"])).to_numpy(float)
    return as_matrices(row[None], np.array(list(notes["pairs"].values())), np.nan)[0]


def matrices(notes: dict[str, Any], panels: dict[str, pd.Series]) -> Any:
    """A matrix for each titled series of values by heading."""
    figure, axes = new_figure(1, len(panels), (4.2, 3.7))
    for axis, (title, values) in zip(axes[0], panels.items(), strict=True):
        matrix = as_matrix(notes, values)
        top = np.abs(np.nan_to_num(matrix)).max() or 1
        colours, bottom = (DIVERGING, -top) if (matrix < 0).any() else (SEQUENTIAL, 0)
        figure.colorbar(axis.imshow(matrix, cmap=colours, vmin=bottom, vmax=top), shrink=0.8)
        axis.set_title(title)
        if len(nodes := notes["nodes"]) <= MAX_NAMED_NODES:
            axis.set_xticks(range(len(nodes)), nodes, rotation=90, fontsize=6)
            axis.set_yticks(range(len(nodes)), nodes, fontsize=6)
    return figure
