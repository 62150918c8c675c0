"""Small relapse studies on disk, and their samples, for the tests in this folder."""

import numpy as np
import pandas as pd

from szfuse.config.jobs import Shelf
from szfuse.config.study import Study
from szfuse.datasets.simulated_eeg import CHANNELS, RATE
from szfuse.inputs.samples import Inputs
from szfuse.inputs.visits.samples import visit_samples
from szfuse.models.base import Context
from szfuse.stats.splits import fold_numbers, folds_of
from szfuse.store.products import write_product
from szfuse.store.seals import recording_seal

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
    inputs = Inputs(frame, found.tables)
    if study.eeg:
        _shelve_eeg(folder, inputs, study.eeg.max_age_days)
    return inputs.samples, found.frame


def _shelve_eeg(folder, inputs, max_age_days):
    """The simulated recordings, cut into windows without cleaning."""
    import edfio

    shelf = Shelf(step="eeg_windows", modality="eeg", settings={}, folder=f"{folder}/cut", key="k")
    rows = []
    for path in sorted((folder / "eeg").iterdir()):
        person, date = path.stem.split("_")
        signal = np.array([channel.data for channel in edfio.read_edf(path).signals], np.float32)
        windows = signal.reshape(len(signal), -1, 2 * RATE).swapaxes(0, 1)
        write_product(recording_seal(shelf, person, date), windows, {"fingerprint": path.stem})
        rows.append({"id": person, "date": pd.Timestamp(date), "task": None, "key": date})
    visits = inputs.frame.assign(
        sample=inputs.frame.index, date=inputs.frame["date"].dt.as_unit("s")
    )
    recordings = pd.DataFrame(rows).astype({"date": "M8[s]"})
    links = pd.merge_asof(
        *(table.sort_values("date") for table in (visits, recordings)),
        on="date",
        by="id",
        tolerance=pd.Timedelta(days=max_age_days),
    )
    inputs.recordings["eeg"] = links.dropna(subset="key").sort_values("sample")
    inputs.shelves["eeg_windows"] = shelf
    inputs.layouts["eeg"] = {"channels": list(CHANNELS), "rate": RATE, "band": [0.5, 45]}


def out_of_fold(make, samples, labels, folds=5):
    """Each visit's probability from a model that `make` gives and that did not see its person."""
    probability = np.empty(len(labels))
    for fold, (train, test) in enumerate(folds_of(fold_numbers(labels, samples.groups, folds, 0))):
        model = make()
        model.fit(samples.take(train), labels[train], Context(fold))
        probability[test] = model.predict(samples.take(test))
    return probability
