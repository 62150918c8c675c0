"""The report's own figures, drawn from the summary's tables."""

import textwrap
from collections.abc import Iterator, Mapping
from math import ceil
from typing import Any

import numpy as np
import pandas as pd

from szfuse.explain.exhibit import Figure
from szfuse.explain.figures import COLOURS, new_figure
from szfuse.report.render import heading
from szfuse.stats.metrics import METRICS

Frames = Mapping[str, pd.DataFrame]
GUIDE = {"color": "#777777", "linewidth": 0.8, "linestyle": ":", "zorder": 0}
DASHES = ("-", "--", "-.", ":")
UNIT = (-0.02, 1.02)
PANEL = (3.7, 3.0)
SIDES = {"train": "training", "validation": "validation"}


class Charts:
    """Each method gives no figure if the study lacks its table. A model keeps one look throughout."""

    def __init__(self, frames: Frames, classes: list[str]) -> None:
        self.frames, self.classes = frames, classes
        self.metrics = frames["tables/metrics"]
        self.models = list(self.metrics["model"])

    def all(self) -> Iterator[Figure]:
        yield from self.overview()
        yield from self.discrimination()
        yield from self.confusion()
        yield from self.usefulness()
        yield from self.coverage()
        yield from self.heat_map()
        yield from self.permutations()
        yield from self.learning()
        yield from self.holdout()
        yield from self.epochs()

    def _look(self, model: str) -> dict[str, str]:
        lap, place = divmod(self.models.index(model), len(COLOURS))
        dashes = DASHES[lap % len(DASHES)]
        return {"color": COLOURS[place], "linestyle": dashes, "label": _wrapped(model)}

    def _lines(self, axes: Any, name: str, x: str, y: str, **style: Any) -> None:
        for model, points in self.frames[name].groupby("model", sort=False):
            axes.plot(points[x], points[y], **self._look(model), **style)
        axes.set(xlabel=heading(x), ylabel=heading(y))

    def _legend(self, figure: Any, axes: Any, columns: int = 4) -> None:
        figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=columns)

    def overview(self) -> Iterator[Figure]:
        rows = self.metrics[["model", "auc", "auc_low", "auc_high"]].assign(colour=COLOURS[0])
        if (controls := self.frames.get("controls")) is not None:
            flagged = controls["flagged"]
            names = controls["control"] + np.where(flagged, " alone (flagged)", " alone")
            colours = np.where(flagged, COLOURS[1], COLOURS[-1])
            rows = pd.concat([rows, controls.assign(model=names, colour=colours)])
        figure, ((axes,),) = new_figure(size=(7.4, 0.7 + 0.27 * len(rows)))
        places = np.arange(len(rows))
        axes.hlines(places, rows["auc_low"], rows["auc_high"], colors=list(rows["colour"]))
        axes.scatter(rows["auc"], places, c=list(rows["colour"]), s=24)
        axes.axvline(0.5, **GUIDE)
        axes.set_yticks(places, rows["model"])
        axes.set(xlabel="AUC", ylim=(len(rows) - 0.4, -0.6))
        axes.set_xlim(min(0.4, rows["auc_low"].min() - 0.02), 1.01)
        caption = (
            "Lines are 95% intervals. The dotted line is chance; left of it, nothing was learned."
        )
        yield Figure(name="overview", title="AUC at a glance", caption=caption, figure=figure)

    def discrimination(self) -> Iterator[Figure]:
        figure, ((roc, precision),) = new_figure(1, 2, (3.7, 3.5))
        self._lines(roc, "plots/roc", "false_positive_rate", "true_positive_rate")
        self._lines(precision, "plots/precision_recall", "recall", "precision")
        roc.plot([0, 1], [0, 1], **GUIDE)
        precision.axhline(self.metrics["positives"].sum() / self.metrics["samples"].sum(), **GUIDE)
        for axes in (roc, precision):
            axes.set(xlim=UNIT, ylim=UNIT)
        self._legend(figure, roc)
        yield Figure(
            name="discrimination",
            title="ROC and precision-recall curves",
            caption="Means over the repeats. Dotted lines are chance.",
            figure=figure,
        )

    def confusion(self) -> Iterator[Figure]:
        cells = self.frames["tables/confusion"].set_index("model")
        columns = min(4, len(cells))
        figure, panels = new_figure(ceil(len(cells) / columns), columns, (2.2, 2.1))
        names = [name if len(name) <= 14 else f"{name[:13]}…" for name in self.classes]
        for axes in panels.flat[len(cells) :]:
            axes.remove()
        for axes, (model, row) in zip(panels.flat, cells.iterrows(), strict=False):
            counts = row.to_numpy(float).reshape(2, 2)
            shares = counts / counts.sum(1, keepdims=True).clip(1)
            texts = [
                f"{round(n, 1):g}\n{s:.0%}" for n, s in zip(counts.flat, shares.flat, strict=True)
            ]
            _tiles(axes, shares, texts, names, names)
            axes.tick_params(labelsize=8)
            axes.set_yticks([0, 1], names, rotation=90, va="center")
            axes.set(title=_wrapped(model), xlabel="Predicted", ylabel="True")
        yield Figure(
            name="confusion",
            title="Confusion matrices",
            caption="Counts are means over the repeats; percentages are of the true class.",
            figure=figure,
        )

    def usefulness(self) -> Iterator[Figure]:
        figure, ((calibration, benefit),) = new_figure(1, 2, (3.7, 3.5))
        self._lines(calibration, "plots/calibration", "predicted", "observed", marker="o", ms=3)
        calibration.plot([0, 1], [0, 1], **GUIDE)
        calibration.set(xlim=UNIT, ylim=UNIT, xlabel="Predicted probability")
        calibration.set_ylabel("Observed share of positives")
        self._lines(benefit, "plots/decision", "threshold", "net_benefit")
        everyone = self.frames["plots/decision"].drop_duplicates("threshold")
        benefit.plot(everyone["threshold"], everyone["treat_all"], **GUIDE)
        benefit.axhline(0, **GUIDE)
        top = max(0.01, self.frames["plots/decision"]["treat_all"].max())
        benefit.set(xlim=UNIT, ylim=(-0.15 * top, 1.1 * top), xlabel="Risk at which one would act")
        self._legend(figure, benefit)
        yield Figure(
            name="calibration_and_decisions",
            title="Calibration and decision curves",
            caption="Left: calibrated probabilities lie on the diagonal. Right: a model helps where "
            "it lies above both dotted lines, acting for everyone and for nobody, at this cohort's "
            "prevalence.",
            figure=figure,
        )

    def coverage(self) -> Iterator[Figure]:
        if "plots/coverage" not in self.frames:
            return
        figure, ((accuracy, entropy),) = new_figure(1, 2, PANEL)
        for axes, column in ((accuracy, "accuracy"), (entropy, "entropy")):
            self._lines(axes, "plots/coverage", "coverage", column)
            axes.set_xlabel("Share of predictions trusted")
        entropy.set_ylabel("Mean entropy (nats)")
        self._legend(figure, accuracy)
        yield Figure(
            name="coverage",
            title="Accuracy and entropy against coverage",
            caption="Predictions are trusted in order of their entropy, the surest first.",
            figure=figure,
        )

    def heat_map(self) -> Iterator[Figure]:
        if len(self.models) < 2:
            return
        names = [name for name in METRICS if name != "brier"]
        values = self.metrics[names].to_numpy(float)
        figure, ((axes,),) = new_figure(size=(7.4, 0.6 + 0.32 * len(values)))
        labels = [heading(name).replace(" ", "\n") for name in names]
        _tiles(
            axes,
            values,
            [f"{value:.2f}" for value in values.flat],
            labels,
            list(map(_wrapped, self.models)),
        )
        axes.tick_params(axis="x", labelsize=8)
        caption = "Darker is better."
        yield Figure(name="heat_map", title="Metrics by model", caption=caption, figure=figure)

    def permutations(self) -> Iterator[Figure]:
        if (tests := self.frames.get("tables/permutation")) is None:
            return
        permuted = self.frames["plots/permuted"].dropna()
        figure, panels = new_figure(len(tests), 1, (5.5, 2.0))
        for axes, test in zip(panels.flat, tests.itertuples(), strict=True):
            null = permuted.loc[permuted["model"] == test.model, "auc"]
            axes.hist(null, np.linspace(0, 1, 51), color=COLOURS[-1], label="labels permuted")
            axes.axvline(test.auc, color=COLOURS[1], label="real labels")
            axes.set(title=test.model, xlabel="AUC", ylabel="Permutations", xlim=UNIT)
            axes.legend(loc="upper left")
        yield Figure(name="permutations", title="The permutation test", figure=figure)

    def learning(self) -> Iterator[Figure]:
        if (steps := self.frames.get("plots/learning")) is None:
            return
        figure, ((axes,),) = new_figure(size=(5.5, 2.8))
        self._lines(axes, "plots/learning", "people", "auc", marker="o", ms=3)
        for model, rows in steps.groupby("model", sort=False):
            shade = {"color": self._look(model)["color"], "alpha": 0.15, "linewidth": 0}
            axes.fill_between(rows["people"], rows["auc_low"], rows["auc_high"], **shade)
        axes.axhline(0.5, **GUIDE)
        axes.set_xlabel("Training people")
        self._legend(figure, axes, 3)
        yield Figure(
            name="learning",
            title="Would more people help?",
            caption="The same test people, with fewer to train on. Bands are 95% intervals. A curve "
            "that is still rising would gain from a larger cohort.",
            figure=figure,
        )

    def holdout(self) -> Iterator[Figure]:
        seeds = self.frames.get("tables/holdout")
        if seeds is None or seeds["seed"].nunique() < 2:
            return
        models = dict(list(seeds.groupby("model", sort=False)["accuracy"]))
        figure, ((axes,),) = new_figure(size=(6.5, 0.8 + 0.4 * len(models)))
        for place, values in enumerate(models.values()):
            shares = values.round(2).value_counts(normalize=True)
            axes.scatter(shares.index, [place] * len(shares), 500 * shares.clip(0, 0.6), COLOURS[0])
        axes.set_yticks(range(len(models)), list(models))
        axes.set(xlabel="Accuracy on the hold-out", ylim=(len(models) - 0.4, -0.6))
        yield Figure(
            name="holdout",
            title="How much one hold-out depends on its seed",
            caption="A dot's area grows with the number of seeds that gave that accuracy.",
            figure=figure,
        )

    def epochs(self) -> Iterator[Figure]:
        """The networks share panels, since a set for each would take seconds to draw."""
        if (logged := self.frames.get("plots/epochs")) is None:
            return
        figure, panels = new_figure(2, 3, (2.7, 2.3), sharex=True, sharey="col")
        for row, (prefix, who) in zip(panels, SIDES.items(), strict=True):
            for axes, metric in zip(row, ("loss", "accuracy", "auc"), strict=True):
                if f"{prefix}_{metric}" in logged:
                    self._lines(
                        axes, "plots/epochs", "epoch", f"{prefix}_{metric}", marker=".", ms=2
                    )
                axes.set(title=f"{heading(metric)}, {who}", xlabel="", ylabel="")
                axes.locator_params(axis="x", integer=True, nbins=5)
        panels[1, 1].set_xlabel("Epoch")
        self._legend(figure, panels[0, 0])
        yield Figure(
            name="epochs",
            title="Learning curves",
            caption="Means over the folds that reached each epoch. Validation people are held out "
            "from a fold's training people; they are never its test people.",
            figure=figure,
        )


def _wrapped(model: str) -> str:
    return textwrap.fill(model, 20)


def _tiles(
    axes: Any, values: np.ndarray, texts: list[str], across: list[str], down: list[str]
) -> None:
    axes.pcolormesh(
        np.arange(len(across)), np.arange(len(down)), values, cmap="Blues", vmin=0, vmax=1
    )
    for (row, column), text in zip(np.ndindex(values.shape), texts, strict=True):
        ink = "white" if values[row, column] > 0.6 else "black"
        axes.text(column, row, text, ha="center", va="center", color=ink, in_layout=False)
    axes.set_xticks(range(len(across)), across)
    axes.set_yticks(range(len(down)), down)
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
