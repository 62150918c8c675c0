"""Small relapse studies on disk, and their samples, for the tests in this folder."""

import numpy as np
import pandas as pd

from szfuse.config.study import Study
from szfuse.inputs.samples import Inputs
from szfuse.inputs.visits.samples import visit_samples
from szfuse.models.base import Context
from szfuse.stats.splits import fold_numbers, folds_of

DAY_ZERO = pd.Timestamp("2024-01-01")


def day(number):
    return DAY_ZERO + pd.Timedelta(days=number)


def study_of(within_days=90, target=None, visits=None, **more):
    relapses = {
        "relapses": "relapses.csv",
        "within_days": within_days,
        "followed_until": "last_seen",
    }
    return Study.model_validate(
        {
            "participants": {"file": "participants.csv", "id": "id"},
            "target": relapses | (target or {}),
            "visits": {"file": "visits.csv"} | (visits or {}),
            "models": {"relapse_fusion": {}},
        }
        | more
    )


READY_JOURNALS = {"file": "journals.csv", "sentiment": "sentiment"}


def write(folder, name, columns, rows):
    """Dates are given as numbers of days."""
    table = pd.DataFrame(rows, columns=columns.split())
    for column in {"date", "end", "last_seen"} & set(table):
        table[column] = DAY_ZERO + pd.to_timedelta(table[column].astype(float), unit="D")
    table.to_csv(folder / f"{name}.csv", index=False)


def people_of(folder):
    people = pd.read_csv(folder / "participants.csv", dtype={"id": str})
    return people.assign(followed_until=pd.to_datetime(people["last_seen"]))


def read(folder, study, labelled=True, sentiment=None):
    return visit_samples(study, folder, people_of(folder), labelled=labelled, sentiment=sentiment)


def samples_of(folder, study):
    """What a model is given, and the visits' outcomes."""
    found = read(folder, study)
    frame = found.frame[["id", "date"]].merge(people_of(folder)[["id", "site"]])
    frame["group"] = np.unique(frame["id"], return_inverse=True)[1]
    return Inputs(frame, found.tables).samples, found.frame


def out_of_fold(make, samples, labels, folds=5):
    """Each visit's probability from a model that `make` gives and that did not see its person."""
    probability = np.empty(len(labels))
    for fold, (train, test) in enumerate(folds_of(fold_numbers(labels, samples.groups, folds, 0))):
        model = make()
        model.fit(samples.take(train), labels[train], Context(fold))
        probability[test] = model.predict(samples.take(test))
    return probability
