"""Scaling each window by itself."""

import numpy as np


def normalise(windows: np.ndarray, method: str) -> np.ndarray:
    """`zscore`, `minmax` or `none`. A window's channels share one scale, which keeps topography."""
    windows = np.asarray(windows, dtype=np.float32)
    if method == "none":
        return windows
    axes = tuple(range(1, windows.ndim))
    if method == "zscore":
        origin, scale = windows.mean(axes, keepdims=True), windows.std(axes, keepdims=True)
    else:
        origin, scale = windows.min(axes, keepdims=True), np.ptp(windows, axes, keepdims=True)
    return (windows - origin) / np.where(scale > 0, scale, 1)
