"""What the time-frequency images look like in each class. Means, so that no person is shown."""

from typing import Any

import numpy as np

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure
from szfuse.explain.figures import DIVERGING, new_figure, scale_hertz
from szfuse.inputs.windows import Windows

WINDOWS_AT_ONCE = 512
MOST_LABELS = 20


def analyse(results: Results) -> list[Exhibit]:
    samples, labels = results.samples, results.labels
    members = [samples.take(samples.has("eeg") & (labels == label)) for label in (0, 1)]
    if min(member.frame["id"].nunique() for member in members) < MIN_PEOPLE:
        return []
    classes = list(results.cohort.facts["classes"])
    exhibits: list[Exhibit] = []
    for step in ("spectrogram", "scalogram"):
        means = np.array([class_mean(member.windows(step)) for member in members])
        exhibits.append(
            Figure(
                name=f"eeg_{step}s",
                title=f"The mean {step} of each class",
                caption="Power in dB of z-scored windows, by time (over channels) and by channel "
                "(over time). Every sample has equal weight. A difference here is no test.",
                section="data",
                figure=_draw(means, members[0].windows(step).notes, classes),
            )
        )
    return exhibits


def class_mean(windows: Windows) -> np.ndarray:
    """The mean over samples of each one's mean window."""
    weights = 1 / np.bincount(windows.sample)[windows.sample]
    total = np.zeros(windows.shape)
    for first in range(0, len(windows), WINDOWS_AT_ONCE):
        some = slice(first, first + WINDOWS_AT_ONCE)
        total += np.tensordot(weights[some], windows[some], 1)
    return total / weights.sum()


def _draw(means: np.ndarray, notes: dict[str, Any], classes: list[str]) -> Any:
    figure, panels = new_figure(2, 3, size=(3.2, 2.6), sharey=True)
    planes = np.arange(len(notes["planes"]))
    views = ((notes["seconds"], means.mean(1)), (planes, means.mean(3).swapaxes(1, 2)))
    for row, (across, images) in zip(panels, views, strict=True):
        difference = images[1] - images[0]
        reach = np.abs(difference).max() or 1
        level = {"vmin": images.min(), "vmax": images.max()}
        scales = (level, level, {"vmin": -reach, "vmax": reach, "cmap": DIVERGING})
        for panel, image, scale in zip(row, (*images, difference), scales, strict=True):
            mesh = panel.pcolormesh(across, notes["hertz"], image, rasterized=True, **scale)
            figure.colorbar(mesh, ax=panel, label="dB")
        row[0].set_ylabel("Hz")
    for panel, title in zip(panels[0], (*classes, "Second minus first"), strict=True):
        panel.set(title=title[:30], xlabel="Seconds")
    every = 1 + (len(planes) - 1) // MOST_LABELS
    for panel in panels[1]:
        panel.set_xticks(planes[::every], notes["planes"][::every], rotation=90, fontsize=7)
    scale_hertz(panels[0, 0], notes["hertz"])
    return figure
