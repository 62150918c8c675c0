"""Each task alone and fused, the gains from fusion, and how long people took to read."""

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE, split_runs
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import new_figure
from szfuse.explain.registry import RESNETS
from szfuse.models.task_fusion import EQUAL
from szfuse.stats.comparisons import welch
from szfuse.stats.metrics import score

FUSED = "fused"
SHOWN = ["accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc"]


def analyse(results: Results) -> list[Exhibit]:
    scores = scores_by_task(results)
    tables = [
        Table(
            name="task_fusion_gain",
            title="Gain from fusing tasks",
            caption="The fused score less the mean of the tasks' scores (speech paper, Eq. 3).",
            section="results",
            frame=task_fusion_gain(scores),
        ),
        Table(
            name="feature_fusion_gain",
            title="Gain from demographics and MFCCs",
            caption="The mean score of the models with side inputs, less that of the plain ResNet18 "
            "with the same settings (speech paper, Eq. 1).",
            section="results",
            frame=feature_fusion_gain(scores, _resnet_families(results)),
        ),
        Table(
            name="reading_time",
            title="Reading time",
            caption="Seconds from the first sound to the last, with Welch's t-test between the "
            f"classes. Groups of fewer than {MIN_PEOPLE} people are left blank.",
            section="data",
            frame=reading_time(results),
        ),
    ]
    exhibits: list[Exhibit] = [table for table in tables if len(table.frame)]
    if scores["task"].nunique() > 1:
        exhibits.insert(1, _chart(scores))
    return exhibits


def scores_by_task(results: Results) -> pd.DataFrame:
    """The paper's five metrics, pooled over a repeat's folds and averaged over repeats."""
    predictions = results.predictions
    runs = split_runs(predictions[predictions["scheme"] == "cv"])
    ids = results.samples.frame["id"].to_numpy()
    rows = []
    for model, recipe in results.recipes.items():
        parts = [*recipe.tasks, EQUAL] if recipe.tasks else []
        for task in [*parts, None] if parts or recipe.kind in RESNETS else []:
            found = next(
                (r for key, r in runs.items() if (key.model, key.task) == (model, task)), ()
            )
            if found and (people := len(set(ids[found[0].sample]))) >= MIN_PEOPLE:
                means = pd.DataFrame([score(*run.calls) for run in found])[SHOWN].mean()
                rows.append([model, task or FUSED, people, *means])
    return pd.DataFrame(rows, columns=["model", "task", "people", *SHOWN])


def task_fusion_gain(scores: pd.DataFrame) -> pd.DataFrame:
    alone = scores[~scores["task"].isin([FUSED, EQUAL])].groupby("model", sort=False)[SHOWN].mean()
    fused = scores[scores["task"] == FUSED].set_index("model")[SHOWN]
    return (fused.reindex(alone.index) - alone).reset_index()


def feature_fusion_gain(scores: pd.DataFrame, families: dict[str, list[str]]) -> pd.DataFrame:
    """`families` gives each plain model's relatives that have side inputs."""
    rows = []
    for plain, richer in families.items():
        means = scores[scores["model"].isin(richer)].groupby("task")[SHOWN].mean()
        gains = means - scores[scores["model"] == plain].set_index("task")[SHOWN]
        for task, gain in gains.dropna(how="all").iterrows():
            rows.append([plain, ", ".join(richer), task, *gain])
    return pd.DataFrame(rows, columns=["model", "compared", "task", *SHOWN])


def reading_time(results: Results) -> pd.DataFrame:
    if results.study.speech is None:
        return pd.DataFrame()
    links, notes = results.samples.recordings("speech"), results.samples.notes("speech_features")
    readings = links.assign(
        task=links["task"].fillna("all"),
        label=results.labels[links["sample"]],
        seconds=[note["measures"]["reading_seconds"] for note in notes],
    )
    rows = []
    for task, some in readings.groupby("task"):
        if some["id"].nunique() < MIN_PEOPLE:  # A rare task could be a person's name.
            continue
        times = [some[some["label"] == k].groupby("id")["seconds"].mean() for k in (0, 1)]
        enough = [len(each) >= MIN_PEOPLE for each in times]
        p = welch(*(each.to_numpy() for each in times)) if all(enough) else np.nan
        for name, each, shown in zip(results.cohort.facts["classes"], times, enough, strict=True):
            summary = [each.mean(), each.std()] if shown else [np.nan, np.nan]
            rows.append([task, name, len(each), *summary, p])
    return pd.DataFrame(
        rows, columns=["task", "class", "people", "mean_seconds", "sd_seconds", "p"]
    )


def _resnet_families(results: Results) -> dict[str, list[str]]:
    resnets = {name: recipe for name, recipe in results.recipes.items() if recipe.kind in RESNETS}
    return {
        name: [
            other
            for other, recipe in resnets.items()
            if recipe.kind != plain.kind and plain.settings.items() <= recipe.settings.items()
        ]
        for name, plain in resnets.items()
        if plain.kind == RESNETS[0]
    }


def _chart(scores: pd.DataFrame) -> Figure:
    models, tasks = list(scores["model"].unique()), list(scores["task"].unique())
    figure, axes = new_figure(
        1, len(SHOWN), (2.1, 1.2 + 0.3 * len(tasks)), sharex=True, sharey=True
    )
    for axis, metric in zip(axes[0], SHOWN, strict=True):
        for number, model in enumerate(models):
            own = scores[scores["model"] == model]
            nudge = 0.6 * ((number + 0.5) / len(models) - 0.5)
            axis.plot(own[metric], own["task"].map(tasks.index) + nudge, "o", ms=4, label=model)
        axis.set(title="AUC" if metric == "auc" else metric.replace("_", " "), xlim=(-0.03, 1.03))
        axis.set_yticks(range(len(tasks)), tasks)
        axis.grid(axis="x", alpha=0.3)
    axes[0, 0].invert_yaxis()
    figure.legend(axes[0, 0].lines, models, loc="outside lower center", ncols=min(len(models), 5))
    return Figure(
        name="models_by_task",
        title="Models by task",
        caption="Each task's recordings alone, their plain mean, and the model's own fusion. A task "
        "is scored on the people who did it. parts.csv has the numbers, and learned.csv the weights.",
        section="results",
        figure=figure,
    )
