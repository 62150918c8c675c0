"""A recording's preview as tiny SVG paths. A thousand recordings take about a second."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

WIDTH, HEIGHT = 400, 100


class Sketch(NamedTuple):
    title: str
    path: str
    filled: bool
    scale: str


def sketches(preview: dict[str, Any]) -> list[Sketch]:
    """The waveform, spectrum, histogram and box plot. See `szfuse.features.preview`."""
    low, high, unit = np.array(preview["low"]), np.array(preview["high"]), preview["unit"]
    times = np.arange(len(low))
    hertz, decibels = preview["hertz"], np.array(preview["decibels"])
    decibels = decibels.clip(decibels.max() - 100)
    edges, counts = preview["edges"], preview["counts"]
    least, first, median, third, most = box = preview["box"]
    outline = [least, first, first, median, median, median, third, third, most, third, third]
    return [
        Sketch(
            "Waveform",
            _path(np.append(times, times[::-1]), np.append(high, low[::-1])),
            True,
            f"{preview['seconds']:.1f} s; {low.min():g} to {high.max():g} {unit}",
        ),
        Sketch(
            "Spectrum",
            _path(hertz, decibels),
            False,
            f"{hertz[0]:g} to {hertz[-1]:g} Hz; {decibels.min():.0f} to {decibels.max():.0f} dB",
        ),
        Sketch(
            "Histogram",
            _path(np.repeat(edges, 2), [0, *np.repeat(counts, 2), 0]),
            True,
            f"{edges[0]:g} to {edges[-1]:g} {unit}",
        ),
        Sketch(
            "Box plot",
            _path([*outline, first, first], [0, 0, 1, 1, -1, 1, 1, 0, 0, 0, -1, -1, 0], 25),
            False,
            "{:.3g}, {:.3g}, {:.3g}".format(*box[1:4]),
        ),
    ]


def _path(across: ArrayLike, up: ArrayLike, margin: int = 3) -> str:
    points = np.column_stack([_fitted(across, WIDTH, 3), HEIGHT - _fitted(up, HEIGHT, margin)])
    return "M" + " ".join(map(str, points.ravel().tolist()))


def _fitted(values: ArrayLike, size: int, margin: int) -> np.ndarray:
    finite = np.nan_to_num(np.asarray(values, float), posinf=0, neginf=0)
    shares = (finite - finite.min()) / (np.ptp(finite) or 1)
    return (margin + shares * (size - 2 * margin)).round().astype(int)
