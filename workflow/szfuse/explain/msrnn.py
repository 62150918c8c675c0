"""What an `msrnn` relies on, from each fold's model and the people that it did not see."""

from itertools import combinations

import numpy as np
import pandas as pd

from szfuse.evaluation.results import Results
from szfuse.explain.attribution import (
    METHODS,
    Attribution,
    attribute,
    fold_importances,
    mean_rank_correlation,
    randomised,
)
from szfuse.explain.exhibit import Exhibit, Figure, Finding, Table
from szfuse.explain.ica_maps import top_maps
from szfuse.explain.rankings import bars, connectivity_tables, matrices, ranked_table
from szfuse.models.msrnn import MsRnnModel

MAX_SAMPLES_A_FOLD = 100
TOP = 10


def analyse(results: Results) -> list[Exhibit]:
    trained, untrained = [], []
    for number, fold in enumerate(results.fold_models(results.model)):
        if isinstance(fold.model, MsRnnModel) and (count := len(fold.test)):
            people = fold.test.take(
                np.linspace(0, count - 1, min(count, MAX_SAMPLES_A_FOLD), dtype=int)
            )
            trained.append(attribute(fold.model, people))
            untrained.append(attribute(fold.model, people, randomised(fold.model.network, number)))
    if not trained:
        return []
    shares = {method: fold_importances(trained, method).mean(axis=1) for method in METHODS}
    return [
        *_rankings(results, trained, shares),
        *_matrices(results, shares),
        *top_maps(results, shares["LRP"], "LRP"),
        _stability(trained, untrained),
        _conservation(trained),
    ]


def _rankings(
    results: Results, folds: list[Attribution], shares: dict[str, pd.Series]
) -> list[Exhibit]:
    selected = pd.concat([fold.maps["LRP"].mean() for fold in folds], axis=1).count(axis=1)
    frame = pd.DataFrame(
        {"lrp": shares["LRP"], "grad_cam": shares["Grad-CAM"], "folds_selected": selected}
    )
    top = ranked_table(results.samples, frame, 50)
    caption = (
        "Each feature's share of the absolute attribution on unseen people, averaged over the first "
        "repeat's folds. Grad-CAM blurs neighbours in the network's image, which are unrelated "
        "features, so trust LRP for names. With `balance_inputs`, each feature of a narrow table "
        "weighs more by design."
    )
    figure = bars(top.head(25), {"lrp": "Share of LRP", "grad_cam": "Share of Grad-CAM"})
    title = "Features that the network relies on"
    return [
        Table(name="relevance", title=title, caption=caption, frame=top),
        Figure(name="relevance_bars", title=title, caption=caption, figure=figure),
    ]


def _matrices(results: Results, shares: dict[str, pd.Series]) -> list[Exhibit]:
    used = list(shares["LRP"].index.unique("input"))
    return [
        Figure(
            name=f"relevance_matrix_{name}",
            title=f"Attribution in the matrix of {name}",
            caption="Each connection's share of the attribution. No fold selected the blank ones.",
            figure=matrices(
                results.samples.table_notes(name),
                {key: share[name] for key, share in shares.items()},
            ),
        )
        for name in connectivity_tables(results.samples, used)
    ]


def _stability(trained: list[Attribution], untrained: list[Attribution]) -> Table:
    rows = []
    for method in METHODS:
        for weights, folds in (("trained", trained), ("random", untrained)):
            shares = fold_importances(folds, method)
            tops = [set(share.nlargest(TOP).index) for _, share in shares.items()]
            shared = [len(first & second) for first, second in combinations(tops, 2)]
            people = [mean_rank_correlation(fold.maps[method].abs().to_numpy()) for fold in folds]
            rows.append(
                {
                    "method": method,
                    "weights": weights,
                    "across_folds": mean_rank_correlation(shares.to_numpy().T),
                    "top_ten_shared": pd.Series(shared, dtype=float).mean(),
                    "across_people": pd.Series(people).mean(),
                }
            )
    caption = (
        "Mean Spearman correlation between two folds' rankings, the features that their top tens "
        "share, and the correlation between two people under one model. Folds share most of their "
        "training people and selected features, so compare each with its row for random weights."
    )
    return Table(
        name="stability",
        title="Stability of the explanations",
        caption=caption,
        frame=pd.DataFrame(rows),
    )


def _conservation(folds: list[Attribution]) -> Finding:
    gap = max(fold.gap for fold in folds)
    share = np.mean([fold.bias_share for fold in folds])
    return Finding(
        name="conservation",
        title="LRP accounts for the whole logit",
        caption=f"Features and biases add up to each person's logit within {gap:.0e}. "
        f"Biases take {share:.0%} of the absolute relevance.",
    )
