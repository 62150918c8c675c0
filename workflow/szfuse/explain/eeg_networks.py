"""Saliency and attention of the EEG networks, as class means over people that they did not see."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.explain.attention import attention
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import new_figure, scale_hertz
from szfuse.explain.saliency import Axes, axes_of, saliency
from szfuse.inputs.samples import Samples
from szfuse.models.eeg_network import EegNetworkModel
from szfuse.models.task_fusion import TaskFusion

Part = tuple[EegNetworkModel[Any], Samples, int]
"""A fold's network, its test samples of one class, and that class."""
ClassMaps = dict[str, np.ndarray]

INPUTS = {"eeg_windows": "signal"}
MOST_TICKS = 24


def analyse(results: Results) -> list[Exhibit]:
    parts = _parts(results)
    if not parts:
        return []
    model, classes = parts[0][0], results.cohort.facts["classes"]
    axes = {step: axes_of(model, parts[0][1], step) for step in model.steps}
    people: dict[int, set[str]] = defaultdict(set)
    for _, samples, label in parts:
        people[label].update(samples.frame["id"])
    private = min(map(len, people.values())) < MIN_PEOPLE

    maps = _class_means(parts, classes, saliency)
    exhibits: list[Exhibit] = [
        Figure(
            name=f"saliency_{INPUTS.get(step, step)}",
            title=f"Saliency on the {INPUTS.get(step, step)}",
            caption="How far a change of usual size moves the network's output, averaged over "
            "held-out people; 1 is the overall mean. It shows what the network reads, which includes "
            "channels that only serve to cancel noise. In resting EEG, no time should stand out.",
            private=private,
            figure=_draw_saliency(maps[step], axes[step]),
        )
        for step in model.steps
    ]
    exhibits.append(
        Table(
            name="saliency_by_channel",
            title="Saliency by channel",
            caption="Each channel's share of an input's saliency, and where its own is greatest.",
            private=private,
            frame=_by_channel(maps, axes),
        )
    )
    over_time = not getattr(model.settings, "one_vector", False)
    if over_time and (maps := _class_means(parts, classes, attention)):
        exhibits.append(
            Figure(
                name="attention",
                title="Where attention falls",
                caption="Attention received, averaged over layers, heads and held-out people; 1 is an "
                "even share. After fusion, a token stands for the same patch of both images. Patches "
                "also reach the output without attention, so saliency is the better guide.",
                private=private,
                figure=_draw_attention(maps, axes),
            )
        )
    return exhibits


def _parts(results: Results) -> list[Part]:
    parts = []
    for fold in results.fold_models(results.model):
        members = fold.model.members if isinstance(fold.model, TaskFusion) else {None: fold.model}
        for task, model in members.items():
            assert isinstance(model, EegNetworkModel)
            samples = fold.test.only_task(task)
            for label in (0, 1):
                if (chosen := samples.has("eeg") & (fold.labels == label)).any():
                    parts.append((model, samples.take(chosen), label))
    return sorted(parts, key=lambda part: part[2])


def _class_means(
    parts: list[Part], classes: list[str], explain: Callable[..., dict[Any, np.ndarray]]
) -> dict[Any, ClassMaps]:
    counts: Counter[int] = Counter()
    for _, samples, label in parts:
        counts[label] += len(samples)
    means: dict[Any, ClassMaps] = defaultdict(dict)
    for model, samples, label in parts:
        for key, values in explain(model, samples).items():
            so_far = means[key].get(classes[label], 0)
            means[key][classes[label]] = so_far + values * len(samples) / counts[label]
    return means


def _by_channel(maps: dict[str, ClassMaps], axes: dict[str, Axes]) -> pd.DataFrame:
    rows = [
        {
            "input": INPUTS.get(step, step),
            "class": name,
            "channel": plane,
            "share": values.sum() / max(whole.sum(), 1e-30),
            "peak_hertz": axes[step].hertz[values.sum(1).argmax()],
            "peak_seconds": axes[step].seconds[values.sum(0).argmax()],
        }
        for step, by_class in maps.items()
        for name, whole in by_class.items()
        for plane, values in zip(axes[step].planes, whole, strict=True)
    ]
    return pd.DataFrame(rows).sort_values("share", ascending=False, kind="stable")


def _draw_saliency(maps: ClassMaps, axes: Axes) -> Any:
    figure, panels = new_figure(len(maps), 3, (3.2, 2.8))
    planes, mean = np.arange(len(axes.planes)), max(np.mean([*maps.values()]), 1e-30)
    views = [
        (1, axes.seconds, planes, "Seconds", ""),
        (2, axes.hertz, planes, "Hz", ""),
        (0, axes.seconds, axes.hertz, "Seconds", "Hz"),
    ]
    for column, (across, x, y, x_label, y_label) in zip(panels.T, views, strict=True):
        _draw_classes(column, {name: m.mean(across) / mean for name, m in maps.items()}, x, y)
        for panel in column:
            panel.set(xlabel=x_label, ylabel=y_label)
            if y is planes:
                every = -(-len(planes) // MOST_TICKS)
                panel.set_yticks(planes[::every], axes.planes[::every], fontsize=7)
                panel.invert_yaxis()
    return figure


def _draw_attention(maps: dict[tuple[str, str], ClassMaps], axes: dict[str, Axes]) -> Any:
    figure, panels = new_figure(len(next(iter(maps.values()))), len(maps), (3.0, 2.6))
    for column, ((step, kind), by_class) in zip(panels.T, maps.items(), strict=True):
        _, hertz, seconds = axes[step]
        if step == "eeg_windows":
            tokens = next(iter(by_class.values())).shape[1]
            hertz, seconds = np.zeros(1), (np.arange(tokens) + 0.5) * seconds[-1] / tokens
        _draw_classes(column, by_class, seconds, hertz)
        column[0].set_title(f"{INPUTS.get(step, step)}, {kind}\n{column[0].get_title()}")
        for panel in column:
            panel.set(xlabel="Seconds", ylabel="Hz")
            panel.yaxis.set_visible(len(hertz) > 1)
    return figure


def _draw_classes(panels: np.ndarray, maps: ClassMaps, x: np.ndarray, y: np.ndarray) -> None:
    """One panel a class, on one colour scale."""
    limits = {"vmin": np.min([*maps.values()]), "vmax": np.max([*maps.values()])}
    for panel, (name, values) in zip(panels, maps.items(), strict=True):
        drawn = panel.pcolormesh(_edges(x), _edges(y), values, rasterized=True, **limits)
        panel.set_title(name)
        scale_hertz(panel, y)
    panels[0].figure.colorbar(drawn, ax=panels, aspect=40, pad=0.02, format="%.5g")


def _edges(centres: np.ndarray) -> np.ndarray:
    if len(centres) == 1:
        return centres + np.array([-0.5, 0.5])
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (padded[1:] + padded[:-1]) / 2
