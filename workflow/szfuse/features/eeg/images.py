"""What the spectrogram and the scalogram share: planes, decibels and resizing."""

from collections.abc import Callable

import numpy as np

from szfuse.config.eeg import EegLayout, Image
from szfuse.features.eeg.scaling import normalise
from szfuse.inputs.eeg.channels import place

FLOOR = 1e-10
TRACES_AT_ONCE = 512


def planes(layout: EegLayout, kind: str) -> dict[str, list[int]]:
    """Each plane's name, and the channels whose power it averages."""
    found: dict[str, list[int]] = {}
    for row, name in enumerate(layout.channels):
        if kind == "regions":
            name = (
                _region(name)
                if layout.system != "numbered"
                else f"group {1 + row * 8 // len(layout.channels)}"
            )
        found.setdefault("mean" if kind == "mean" else name, []).append(row)
    return found


def _region(name: str) -> str:
    level, side = place(name.split("-")[0])
    limits = {"frontal": "FFCz", "central": "CPz", "parietal": "PPOz"}
    lobe = next((lobe for lobe, last in limits.items() if level <= place(last)[0]), "occipital")
    if (abs(side) >= 4 and lobe in ("central", "parietal")) or level > place("Iz")[0]:
        lobe = "temporal"
    return f"{'left' if side < 0 else 'right' if side > 0 else 'midline'} {lobe}"


def draw(
    windows: np.ndarray,
    layout: EegLayout,
    settings: Image,
    power: Callable[[np.ndarray, np.ndarray | None], np.ndarray],
) -> np.ndarray:
    """Float16 dB, [window, plane, row, column].

    `power` maps some windows, and the weights that average channels into planes if any do, to
    their power by plane. An image of another size than the settings ask for is resized.
    """
    groups = list(planes(layout, settings.planes).values())
    weights = np.zeros((len(groups), windows.shape[1]), np.float32)
    for plane, rows in enumerate(groups):
        weights[plane, rows] = 1 / len(rows)
    images = np.empty((len(windows), len(groups), settings.rows, settings.columns), np.float16)
    step = max(1, TRACES_AT_ONCE // windows.shape[1])
    for first in range(0, len(windows), step):
        scaled = normalise(windows[first : first + step], settings.normalise)
        image = power(scaled, weights if len(groups) < windows.shape[1] else None)
        image += np.float32(FLOOR)
        np.log10(image, out=image)
        image *= 10
        if image.shape[3] != settings.columns:
            image = image @ resizing(image.shape[3], settings.columns).T
        if image.shape[2] != settings.rows:
            image = resizing(image.shape[2], settings.rows) @ image
        images[first : first + step] = image
    return images


def resizing(old: int, new: int) -> np.ndarray:
    """The [new, old] matrix of linear interpolation between the centres of pixels."""
    centres = ((np.arange(new) + 0.5) * old / new - 0.5).clip(0, old - 1)
    return (1 - np.abs(centres[:, None] - np.arange(old))).clip(0).astype(np.float32)


def axes(
    layout: EegLayout, settings: Image, hertz: np.ndarray, seconds: np.ndarray
) -> dict[str, list]:
    """The notes of an image, from the axes of its transform."""
    return {
        "hertz": (resizing(len(hertz), settings.rows) @ hertz).round(4).tolist(),
        "seconds": (resizing(len(seconds), settings.columns) @ seconds).round(4).tolist(),
        "planes": list(planes(layout, settings.planes)),
    }
