"""A small picture of a signal, kept for the quality page."""

from typing import Any

import numpy as np

POINTS = 200
BINS = 30


def preview(
    trace: np.ndarray, rate: float, hertz: np.ndarray, power: np.ndarray, unit: str
) -> dict[str, Any]:
    """The envelope, histogram and quartiles of one trace, beside a spectrum of linear power."""
    starts = np.unique(np.linspace(0, len(trace), POINTS, endpoint=False).astype(int))
    thinned = trace[:: max(1, len(trace) // 50_000)]
    box = np.percentile(thinned, [0.5, 25, 50, 75, 99.5])
    counts, edges = np.histogram(thinned, BINS, range=(box[0], box[-1]))
    rows = np.unique(np.linspace(0, len(hertz) - 1, POINTS // 2).astype(int))
    return {
        "unit": unit,
        "seconds": round(len(trace) / rate, 3),
        "low": _short(np.minimum.reduceat(trace, starts)),
        "high": _short(np.maximum.reduceat(trace, starts)),
        "hertz": _short(hertz[rows]),
        "decibels": _short(10 * np.log10(power[rows] + 1e-20)),
        "counts": counts.tolist(),
        "edges": _short(edges),
        "box": _short(box),
    }


def _short(values: np.ndarray) -> list[float]:
    return [float(f"{value:.4g}") for value in values]
