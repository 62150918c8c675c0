"""One look for every figure, in colours that colour-blind readers can tell apart."""

from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# The Okabe-Ito palette. The first two stand for the negative and the positive class.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a column named with dollar signs stays text
}


def new_figure(
    rows: int = 1, columns: int = 1, size: tuple[float, float] = (3.6, 2.8), **options: Any
) -> tuple[Figure, Any]:
    """A figure and its 2-D array of axes, each `size` inches. Options go to `subplots`."""
    matplotlib.rcParams.update(STYLE)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def scale_hertz(panel: Any, hertz: Any) -> None:
    """Rows that grow apart, as a scalogram's do, get a log axis, or the top few would fill it."""
    if len(hertz) > 2 and hertz[-1] - hertz[-2] > 2 * (hertz[1] - hertz[0]):
        panel.set_yscale("log", base=2)
        panel.yaxis.set_major_formatter("{x:g}")
