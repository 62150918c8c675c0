"""Grad-CAM beside the log-Mel image, for people whom each fold's network did not see."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import new_figure
from szfuse.explain.grad_cam import grad_cam
from szfuse.inputs.samples import Samples
from szfuse.models.resnet import ResNetModel
from szfuse.models.task_fusion import TaskFusion
from szfuse.networks.resnet import SpeechResNet

# The paper's last stage has 7 rows. With a smaller image, an earlier stage is the last that has.
FEWEST_ROWS = 7
MAX_TASKS = 6
BATCH = 16


@dataclass
class Pictures:
    """One class doing one task. A picture is [2, band, frame]: the image and its Grad-CAM map."""

    first: np.ndarray
    total: np.ndarray | float = 0.0
    count: int = 0
    people: set[str] = field(default_factory=set)


def analyse(results: Results) -> list[Exhibit]:
    groups = _collect(results)
    axes, classes = results.samples.windows("log_mel").notes, results.cohort.facts["classes"]
    means = {
        key: np.asarray(group.total / group.count)
        for key, group in groups.items()
        if len(group.people) >= MIN_PEOPLE
    }
    exhibits: list[Exhibit] = [
        Figure(
            name="grad_cam_examples",
            title="Grad-CAM of one person in each class",
            caption="The middle window of a recording, and where it speaks for the person's class.",
            private=True,
            figure=_draw({key: group.first for key, group in groups.items()}, axes, classes),
        )
    ]
    if means:
        bands = [
            (task, classes[label], hertz, evidence)
            for (task, label), mean in means.items()
            for hertz, evidence in zip(axes["hertz"], mean[1].mean(axis=1), strict=True)
        ]
        exhibits += [
            Figure(
                name="grad_cam",
                title="Grad-CAM beside the log-Mel image",
                caption="Means over the middle windows of held-out people. Each map shows evidence "
                "for the person's own class, and is scaled to a peak of 1. People's words are not "
                "aligned, so read the frequencies more than the times.",
                figure=_draw(means, axes, classes),
            ),
            Table(
                name="grad_cam_by_band",
                title="Grad-CAM by band",
                caption="The mean maps, averaged over time, at about every eighth Mel band.",
                frame=pd.DataFrame(bands[4::8], columns=["task", "class", "hertz", "evidence"]),
            ),
        ]
    return exhibits


def pictures(model: ResNetModel, samples: Samples, labels: np.ndarray) -> Iterator[np.ndarray]:
    """For each sample, its middle window and that window's map for its label."""
    network, examples = model.network, model.examples(samples)
    assert isinstance(network, SpeechResNet)
    stage = max(sum(rows >= FEWEST_ROWS for rows in network.rows), 1) - 1
    pooled = (3,) if model.settings.pooling == "time" else (2, 3)
    _, starts, counts = np.unique(examples.sample, return_index=True, return_counts=True)
    middles = starts + counts // 2
    for first in range(0, len(middles), BATCH):
        batch = examples.batch(middles[first : first + BATCH])
        images = batch["image"][:, 0].numpy()
        classes = labels[first : first + BATCH]
        (coarse,) = grad_cam(network, [network.stages[stage]], batch, None, classes, pooled)
        bands, frames = (
            _enlarging(cells, 4 << stage, pixels, network.image_size or pixels)
            for cells, pixels in zip(coarse.shape[1:], images.shape[1:], strict=True)
        )
        maps = bands.T @ coarse @ frames
        maps /= np.maximum(maps.max(axis=(1, 2), keepdims=True), 1e-20)
        yield from np.stack([images, maps], axis=1)


def _enlarging(cells: int, stride: int, pixels: int, resized: int) -> np.ndarray:
    """Linear interpolation from cells to pixels, as [cell, pixel].

    ResNet's cell `i` is centred on pixel `i * stride`. Plain resizing would draw it half a stride
    later, and so 750 Hz too high at 3 kHz.
    """
    places = ((np.arange(pixels) + 0.5) * resized / pixels - 0.5) / stride
    return np.array([np.interp(places, np.arange(cells), one) for one in np.eye(cells)])


def _collect(results: Results) -> dict[tuple[str, int], Pictures]:
    groups: dict[tuple[str, int], Pictures] = {}
    tasks: list[str | None] = [*results.recipes[results.model].tasks[:MAX_TASKS]] or [None]
    for fold in results.fold_models(results.model):
        for task in tasks:
            model = fold.model.member(task) if isinstance(fold.model, TaskFusion) else fold.model
            did = fold.test.only_task(task).has("speech")
            if not isinstance(model, ResNetModel) or not did.any():
                continue
            samples, labels = fold.test.only_task(task).take(did), fold.labels[did]
            found = zip(samples.frame["id"], labels, pictures(model, samples, labels), strict=True)
            for person, label, picture in found:
                group = groups.setdefault((task or "all", int(label)), Pictures(picture))
                group.total, group.count = group.total + picture, group.count + 1
                group.people.add(person)
    return dict(sorted(groups.items()))


def _draw(
    found: dict[tuple[str, int], np.ndarray], notes: dict[str, Any], classes: list[str]
) -> Any:
    tasks = list(dict.fromkeys(task for task, _ in found))
    figure, axes = new_figure(len(tasks), 4, (2.6, 2.0), sharex=True, sharey=True)
    hertz, seconds = notes["hertz"], notes["seconds"]
    extent = (seconds[0], seconds[-1], -0.5, len(hertz) - 0.5)
    brightest = max(picture[1].max() for picture in found.values()) or 1
    looks = [
        ("log-Mel", "dB", {"cmap": "magma", "vmin": -80, "vmax": 0}),
        ("Grad-CAM", "evidence", {"vmin": 0, "vmax": brightest}),
    ]
    for kind, (title, unit, look) in enumerate(looks):
        for (task, label), picture in found.items():
            axis = axes[tasks.index(task), 2 * label + kind]
            drawn = axis.imshow(picture[kind], origin="lower", aspect="auto", extent=extent, **look)
            axis.set_title(f"{classes[label]}: {title}")
        figure.colorbar(drawn, ax=axes, label=unit, aspect=40, pad=0.01)
    ticks = np.linspace(0, len(hertz) - 1, 5).round().astype(int)
    for axis, task in zip(axes[:, 0], tasks, strict=True):
        axis.set_yticks(ticks, [f"{hertz[tick]:.0f}" for tick in ticks])
        axis.set_ylabel(f"{task}\nHz")
    figure.supxlabel("Seconds", fontsize=9)
    return figure
