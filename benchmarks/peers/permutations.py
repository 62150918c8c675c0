"""A permutation test of selection and logistic regression on MLSP, against scikit-learn's."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import permutation_test_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Sides, real_data
from szfuse.config.jobs import Recipe
from szfuse.evaluation.fitting import fit_task
from szfuse.evaluation.schemes import Task, permuted
from szfuse.inputs.samples import Inputs
from szfuse.models.base import Context
from szfuse.stats.metrics import auc
from szfuse.stats.permutation import permutation_p
from szfuse.stats.splits import fold_numbers, folds_of

SELECT, C = 100, 0.04
Result = tuple[float, np.ndarray, float]


def sides(size: Literal["small", "large"], folder: Path) -> Sides:
    """Both sides score the same five folds by their mean AUC, and draw their own permutations."""
    count = {"small": 19, "large": 200}[size]
    labels, *tables = (
        pd.read_csv(real_data() / f"mlsp2014/train_{name}.csv", index_col="Id").sort_index()
        for name in ("labels", "FNC", "SBM")
    )
    labels, x, groups = labels["Class"].to_numpy(), np.hstack(tables), np.arange(len(labels))
    numbers = fold_numbers(labels, groups, 5, 0)
    folds = folds_of(numbers)
    frame = pd.DataFrame({"id": groups.astype(str), "group": groups, "site": ""})
    table = pd.DataFrame(x).rename(columns=str)
    recipe = Recipe(kind="logistic", settings={"select": SELECT, "c": C}, inputs=["table"])

    def ours() -> Result:
        samples = Inputs(frame, {"table": table}).samples

        def mean_auc(labels: np.ndarray) -> float:
            scores = []
            for train, test in folds:
                model = fit_task(recipe, samples, Task(train, test, labels), Context())
                assert model is not None
                scores.append(auc(labels[test], model.predict(samples.take(test))))
            return float(np.mean(scores))

        null = np.array([mean_auc(permuted(labels, groups, numbers, n)) for n in range(count)])
        return (score := mean_auc(labels)), null, permutation_p(score, null)

    def theirs() -> Result:
        model = make_pipeline(StandardScaler(), SelectKBest(k=SELECT), LogisticRegression(C=C))
        return permutation_test_score(
            model, x, labels, cv=folds, n_permutations=count, scoring="roc_auc"
        )

    return Sides(ours=ours, peers={"scikit-learn": theirs}, agree=_agree)


def _agree(ours: Result, theirs: Result, peer: str) -> None:
    np.testing.assert_allclose(ours[0], theirs[0], atol=0.003, err_msg=peer)
    # The sides draw their own permutations, so their p-values may differ by a few draws.
    np.testing.assert_allclose(ours[2], theirs[2], atol=3.5 / len(ours[1]), err_msg=peer)
    np.testing.assert_allclose(ours[1].mean(), theirs[1].mean(), atol=0.08, err_msg=peer)
