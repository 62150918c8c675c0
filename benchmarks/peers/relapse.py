"""Five folds of a relapse forecast, from the CSV files on, against the usual script.

The peer labels and joins with pandas, and fits imbalanced-learn's SMOTE and scikit-learn's MLP for
as many epochs. The large size is 1,000 simulated people with 24 visits each.
"""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import Sides
from szfuse.config.relapse_models import RelapseFusionSettings
from szfuse.config.study import Study
from szfuse.datasets import simulated_relapse
from szfuse.inputs.samples import Inputs
from szfuse.inputs.visits.samples import visit_samples
from szfuse.models.base import Context
from szfuse.models.relapse_fusion import RelapseFusionModel
from szfuse.stats.metrics import auc

STUDY = Study.model_validate(
    {
        "participants": {"file": "participants.csv", "id": "id"},
        "target": {"relapses": "relapses.csv", "within_days": 90, "followed_until": "last_seen"},
        "visits": {"file": "visits.csv"},
        "journals": {"file": "journals.csv", "sentiment": "sentiment"},
        "models": {"relapse_fusion": {}},
    }
)
Forecasts = tuple[np.ndarray, np.ndarray]


def sides(size: str, folder: Path) -> Sides:
    people = 1000 if size == "large" else 200
    simulated_relapse.write(folder, people, 1.2, np.random.default_rng(0), visits=24, dropout=0)

    def agree(found: Forecasts, theirs: Forecasts, peer: str) -> None:
        np.testing.assert_array_equal(found[0], theirs[0])
        if auc(*found) < auc(*theirs) - 0.02:
            raise AssertionError(f"AUC {auc(*found):.3f}, and {auc(*theirs):.3f} by {peer}")

    return Sides(lambda: ours(folder), {"pandas and scikit-learn": lambda: script(folder)}, agree)


def ours(folder: Path) -> Forecasts:
    people = pd.read_csv(folder / "participants.csv", parse_dates=["last_seen"])
    people["followed_until"] = people["last_seen"]
    found = visit_samples(STUDY, folder, people, labelled=True, sentiment=None)
    frame = found.frame.assign(group=found.frame["id"].factorize()[0], site="")
    samples, labels = Inputs(frame, found.tables).samples, frame["label"].to_numpy()
    probability = np.empty(len(labels))
    for train, test in GroupKFold().split(labels, groups=frame["group"]):
        model = RelapseFusionModel(RelapseFusionSettings(), STUDY.inputs)
        model.fit(samples.take(train), labels[train], Context())
        probability[test] = model.predict(samples.take(test))
    return labels, probability


def script(folder: Path) -> Forecasts:
    visits, relapses, journals = (
        pd.read_csv(folder / f"{name}.csv", parse_dates=["date"]).sort_values("date")
        for name in ("visits", "relapses", "journals")
    )
    visits["contact"] = (visits["contact"] == "extra").astype(float)
    columns = visits.columns.drop(["id", "date"])
    visits[columns] = visits.groupby("id")[columns].ffill(limit=2)
    for lag in (1, 2):
        visits = visits.join(visits.groupby("id")[columns].shift(lag), rsuffix=f"_{lag}")
    relapses["count"] = relapses.groupby("id").cumcount() + 1
    journals = journals.groupby("id").rolling("28D", on="date")["sentiment"].mean().reset_index()
    keys = {"on": "date", "by": "id"}
    table = pd.merge_asof(
        pd.merge_asof(visits, relapses, **keys), journals.sort_values("date"), **keys
    )
    upcoming = relapses[["id", "date"]].assign(next=relapses["date"])
    table = pd.merge_asof(table, upcoming, **keys, direction="forward", allow_exact_matches=False)
    table = table[~(table["date"] <= pd.to_datetime(table["end"]))].sort_values(["id", "date"])
    labels = ((table["next"] - table["date"]).dt.days <= 90).to_numpy(int)
    network = MLPClassifier(
        (16, 16), batch_size=512, learning_rate_init=3e-3, max_iter=12, random_state=0
    )
    model = make_pipeline(SimpleImputer(), StandardScaler(), SMOTE(random_state=0), network)
    x = table.fillna({"count": 0}).select_dtypes("number")
    with warnings.catch_warnings(action="ignore"):
        scores = cross_val_predict(
            model, x, labels, groups=table["id"], cv=GroupKFold(), method="predict_proba"
        )
    return labels, scores[:, 1]
