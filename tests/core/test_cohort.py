import shutil

import numpy as np
import pandas as pd
import pytest

from inprocess import EEG, PEOPLE, prepared
from szfuse.config.study import Simulation
from szfuse.datasets.simulate import simulate
from szfuse.errors import UserError
from szfuse.evaluation.schemes import cv_numbers
from szfuse.inputs import windows

STUDY = PEOPLE | {"tables": {"sbm": {"file": "sbm.csv"}}, "evaluation": {"folds": 2}}


@pytest.fixture
def raw(tmp_path):
    (tmp_path / "raw").mkdir()
    simulate(tmp_path / "raw", Simulation(people=24, seconds=12), eeg=True, tables=True)
    return tmp_path / "raw"


def edit(path, change):
    options = {"sep": "\t" if path.suffix == ".tsv" else ","}
    change(pd.read_csv(path, dtype=str, **options)).to_csv(path, index=False, **options)


def with_first(column, *values):
    return lambda table: table.assign(
        **{column: [*values, *table.get(column, [""] * len(table))[len(values) :]]}
    )


def test_every_loss_is_counted(raw):
    edit(raw / "participants.tsv", with_first("group", ""))
    edit(raw / "participants.tsv", with_first("drop", "no", "moved away"))
    edit(
        raw / "sbm.csv", lambda table: table[~table["participant_id"].isin(["sim0003", "sim0004"])]
    )
    (raw / "eeg/sim0003.edf").write_bytes(b"not an EDF file")
    shutil.move(raw / "eeg/sim0005.edf", raw / "eeg/stranger.edf")
    people = PEOPLE["participants"] | {"exclude": "drop"}
    cohort = prepared(raw, STUDY | EEG | {"participants": people}).cohort
    assert sorted(zip(cohort.losses["id"], cohort.losses["reason"], strict=True)) == [
        ("sim0001", "no label"),
        ("sim0002", "marked for exclusion"),
        ("sim0003", "absent from table sbm"),
        ("sim0003", "no usable input"),
        ("sim0003", "unusable eeg recording"),
        ("sim0004", "absent from table sbm"),
        ("stranger", "a recording of no participant"),
    ]
    assert (
        len(cohort.samples),
        cohort.samples.has("eeg").sum(),
        cohort.samples.has("sbm").sum(),
    ) == (21, 20, 20)


def test_labels_as_people_type_them(raw):
    clean = prepared(raw, STUDY).cohort.labels
    edit(raw / "participants.tsv", with_first("group", " Control", "SCHIZOPHRENIA "))
    assert (prepared(raw, STUDY).cohort.labels == clean).all()
    assert clean.tolist() == [0, 1] * 12

    edit(raw / "participants.tsv", with_first("group", "bipolar"))
    with pytest.raises(UserError, match=r"'bipolar'.*target.negative"):
        prepared(raw, STUDY)
    target = PEOPLE["target"] | {"negative": "control"}
    assert prepared(raw, STUDY | {"target": target}).cohort.losses["reason"].tolist() == [
        "in neither class"
    ]


def test_a_family_shares_a_fold(raw):
    edit(raw / "participants.tsv", with_first("kin", *"aaaa"))
    cohort = prepared(
        raw, STUDY | {"participants": PEOPLE["participants"] | {"family": "kin"}}
    ).cohort
    assert all(len(set(cv_numbers(cohort, repeat)[:4])) == 1 for repeat in range(10))


def test_a_near_id_is_suggested_and_never_merged(raw):
    shutil.move(raw / "eeg/sim0007.edf", raw / "eeg/sim7.edf")
    with pytest.raises(UserError, match=r"'sim7'.*'sim0007'"):
        prepared(raw, STUDY | EEG)


@pytest.mark.parametrize(
    "change, message",
    [
        (
            lambda table: table.assign(panss_total=["", "60"] * 12),
            "panss_total are filled for one class only",
        ),
        (lambda table: table.assign(dx=["hc", "sz"] * 12), "dx repeat the label"),
        (lambda table: table[1::2], "Only the class 'schizophrenia' has the input 'sbm'"),
    ],
)
def test_an_input_that_gives_the_diagnosis_away_is_refused(raw, change, message):
    edit(raw / "sbm.csv", change)
    with pytest.raises(UserError, match=message):
        prepared(raw, STUDY | EEG)


def test_windows_read_the_same_from_disk_and_from_memory(raw, monkeypatch):
    rows, wanted = [5, 2, 9], np.array([17, 0, 7, 7])
    held = prepared(raw, STUDY | EEG).samples.take(rows).windows("eeg_windows")
    monkeypatch.setattr(windows, "IN_MEMORY_BYTES", 0)
    mapped = prepared(raw, STUDY | EEG).samples.take(rows).windows("eeg_windows")
    first = np.load(min(raw.with_name("raw-work").glob("tensors/eeg_windows/sim0006*.npy")))
    assert (held[wanted] == mapped[wanted]).all() and (mapped[: len(first)] == first).all()
