"""Pictures of a study's tables. They use everyone's label, so they describe and do not test."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.manifold import TSNE

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Table
from szfuse.explain.figures import COLOURS, DIVERGING, new_figure
from szfuse.explain.ica_maps import top_maps
from szfuse.explain.rankings import (
    bars,
    by_column,
    connectivity_tables,
    label,
    matrices,
    ranked_table,
)
from szfuse.inputs.samples import Samples
from szfuse.models.table_features import TableFeatures

FOREST_FEATURES = 1000
CORRELATED = 20
EMBEDDED_FEATURES = 100
EMBEDDED_SAMPLES = 300


def analyse(results: Results) -> list[Exhibit]:
    names, seed = sorted(results.study.tables), results.study.evaluation.seed
    present = results.samples.has(*names)
    samples, labels = results.samples.take(present), results.labels[present]
    if not _enough(samples, labels):
        return []
    classes = results.cohort.facts["classes"]
    features = TableFeatures(names, FOREST_FEATURES)
    x = features.fit(samples, labels)
    forest = RandomForestClassifier(300, random_state=seed % 2**32).fit(x, labels)
    importance = by_column(features, forest.feature_importances_[None]).iloc[0]
    return [
        *_ranking(samples, labels, importance),
        *_correlations(samples, importance),
        *_class_matrices(samples, labels, names, classes),
        *_embedding(samples, labels, names, classes, seed % 2**32),
        *top_maps(results, importance, "the forest"),
    ]


def _enough(samples: Samples, labels: np.ndarray) -> bool:
    """Whether each class has enough people for its averages to be shown."""
    return all(len(set(samples.groups[labels == value])) >= MIN_PEOPLE for value in (0, 1))


def _top_numbers(samples: Samples, importance: pd.Series, count: int) -> pd.DataFrame:
    """The values of the most important features, but for text columns."""
    tables = {name: samples.table(name) for name in importance.index.unique("input")}
    top = importance.sort_values(ascending=False, kind="stable").index[:count]
    return pd.DataFrame({key: tables[key[0]][key[1]] for key in top}).select_dtypes("number")


def _ranking(samples: Samples, labels: np.ndarray, importance: pd.Series) -> list[Exhibit]:
    numbers = _top_numbers(samples, importance, 50)
    with np.errstate(invalid="ignore", divide="ignore"):
        r = numbers.loc[:, numbers.count() >= MIN_PEOPLE].corrwith(pd.Series(labels))
    frame = importance.to_frame("importance").assign(
        r=[r.get(key, np.nan) for key in importance.index]
    )
    top = ranked_table(samples, frame, 50)
    title = f"The forest's top {len(top)} features"
    caption = (
        "Mean decrease in impurity in a random forest fitted on everyone, and Pearson's r with the "
        "positive class. The best of many features look stronger than they would in new people."
    )
    figure = bars(top, {"importance": "Importance", "r": "Pearson's r with the label"})
    return [
        Table(name="forest_ranking", title=title, caption=caption, frame=top),
        Figure(name="forest_bars", title=title, caption=caption, figure=figure),
    ]


def _correlations(samples: Samples, importance: pd.Series) -> list[Exhibit]:
    numbers = _top_numbers(samples, importance, CORRELATED)
    if numbers.shape[1] < 2:
        return []
    figure, axes = new_figure(size=(6, 5))
    axis, names = axes[0, 0], [label(samples, *key)[:45] for key in numbers]
    r = numbers.corr(min_periods=MIN_PEOPLE)
    figure.colorbar(axis.imshow(r, cmap=DIVERGING, vmin=-1, vmax=1), label="Pearson's r")
    axis.set_xticks(range(len(names)), names, rotation=90, fontsize=7)
    axis.set_yticks(range(len(names)), names, fontsize=7)
    title = "Correlations among the forest's top features"
    caption = "Features that move together share their importance."
    return [Figure(name="feature_correlations", title=title, caption=caption, figure=figure)]


def _class_matrices(
    samples: Samples, labels: np.ndarray, names: list[str], classes: list[str]
) -> list[Exhibit]:
    exhibits: list[Exhibit] = []
    for name in connectivity_tables(samples, names):
        if _enough(samples.take(present := samples.has(name)), labels[present]):
            negative, positive = (samples.table(name)[labels == value].mean() for value in (0, 1))
            panels = {
                f"Mean r in class {classes[0]}": negative,
                f"Mean r in class {classes[1]}": positive,
                "The second less the first": positive - negative,
            }
            figure = matrices(samples.table_notes(name), panels)
            title = f"Connectivity in {name}, by class"
            exhibits.append(Figure(name=f"connectivity_{name}", title=title, figure=figure))
    return exhibits


def _embedding(
    samples: Samples, labels: np.ndarray, names: list[str], classes: list[str], seed: int
) -> list[Exhibit]:
    shown = np.random.default_rng(seed).permutation(len(labels))[:EMBEDDED_SAMPLES]
    views = {"All features": TableFeatures(names).fit(samples)[shown]}
    if views["All features"].shape[1] > EMBEDDED_FEATURES:
        selected = TableFeatures(names, EMBEDDED_FEATURES).fit(samples, labels)
        views[f"The {EMBEDDED_FEATURES} best by ANOVA"] = selected[shown]
    if any(np.count_nonzero(x.std(axis=0)) < 3 for x in views.values()):
        return []
    figure, axes = new_figure(1, len(views), (4, 3.8), subplot_kw={"projection": "3d"})
    for axis, (title, x) in zip(axes[0], views.items(), strict=True):
        reduced = PCA(min(50, *x.shape), random_state=seed).fit_transform(x)
        tsne = TSNE(
            3, perplexity=min(30, len(x) / 4), learning_rate=10, max_iter=500, random_state=seed
        )
        points = tsne.fit_transform(reduced)
        for value, name in enumerate(classes):
            axis.scatter(*points[labels[shown] == value].T, s=12, color=COLOURS[value], label=name)
        axis.set(title=title, xticklabels=[], yticklabels=[], zticklabels=[])
    axes[0, 0].legend()
    caption = (
        f"Each point is one of up to {EMBEDDED_SAMPLES} samples. Features chosen with the labels "
        "draw the classes apart even in pure noise; the view of all features uses no label."
    )
    return [
        Figure(
            name="tsne",
            title="The tables in three dimensions, by t-SNE",
            caption=caption,
            figure=figure,
        )
    ]
