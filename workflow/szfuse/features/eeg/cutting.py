"""Cutting clean signal into windows, and choosing which to keep."""

from typing import NamedTuple

import numpy as np

from szfuse.config.eeg import Cleaning
from szfuse.features.eeg.robust import evenly
from szfuse.inputs.eeg.reader import require_seconds


class Piece(NamedTuple):
    """An unbroken stretch of signal."""

    samples: slice
    """Where it lies in the filtered signal."""
    start: float
    """When it begins in the file, in seconds."""


class Cut(NamedTuple):
    windows: np.ndarray
    starts: np.ndarray
    measures: dict[str, float]
    actions: list[str]


def cut(eeg: np.ndarray, pieces: list[Piece], rate: float, settings: Cleaning) -> Cut:
    size = round(settings.window_seconds * rate)
    hop = max(1, round(size * (1 - settings.overlap)))
    found = [
        (eeg[:, at : at + size], start + (at - samples.start) / rate)
        for samples, start in pieces
        for at in range(samples.start, samples.stop - size + 1, hop)
    ]
    clean = np.flatnonzero(_plausible([window for window, _ in found], settings))
    share = len(clean) / max(1, len(found))
    seconds = share * eeg.shape[1] / rate
    rejection = f"{len(found) - len(clean)} of {len(found)} windows were rejected"
    require_seconds(seconds, settings, f"{rejection}, so ")
    windows, starts = zip(
        *(found[n] for n in clean[evenly(len(clean), settings.max_windows)]), strict=True
    )
    actions = [f"{rejection}."] if share < 1 else []
    if len(windows) < len(clean):
        actions.append(f"Kept {len(windows)} of {len(clean)} windows, evenly spaced.")
    measures = {"usable_seconds": seconds, "windows": len(windows), "rejected_share": 1 - share}
    return Cut(np.stack(windows), np.array(starts), measures, actions)


def _plausible(windows: list[np.ndarray], settings: Cleaning) -> np.ndarray:
    """The limit follows each channel's usual range, so it suits data of any scale."""
    if not windows:
        return np.zeros(0, dtype=bool)
    spans = np.array([np.ptp(window, axis=1) for window in windows])
    limit = np.array(settings.reject_microvolts or np.inf)
    if settings.reject_ratio:
        usual = np.median(spans, axis=0)
        limit = np.minimum(limit, settings.reject_ratio * np.maximum(usual, np.median(usual)))
    return np.all(spans <= limit, axis=1)
