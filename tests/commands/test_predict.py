"""A model folder alone scores new people as the final model did."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from inprocess import PEOPLE, prepared
from projects import Project
from szfuse import api
from szfuse.config.jobs import Fit
from szfuse.datasets.edf import write_edf
from szfuse.datasets.simulated_eeg import CHANNELS
from szfuse.evaluation.fitting import save_final
from szfuse.evaluation.schemes import task_of
from toys import every_kind, toy

KEPT = Path(__file__).with_name("format_1")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("predict")


def final_model(folder, kind, target):
    """Save a model that was fitted on everyone, and give its probabilities and their raw folder."""
    name, study, settings = toy(kind)
    study = prepared(
        folder / name,
        study | {"simulate": study["simulate"] | {"people": 12 + 20 * (name == "visits")}},
        kind,
        settings,
    )
    model = study.fit(task_of(study.cohort, Fit(scheme="final")))
    save_final(model, study.recipe, study.cohort, target)
    return study.samples.frame.assign(probability=model.predict(study.samples)), folder / name


def new_people(raw, target, ids):
    """These people's files and rows alone, without their labels."""
    shutil.copytree(raw, target)
    for file in target.rglob("*.*"):
        if file.suffix in (".csv", ".tsv"):
            options = {"sep": "\t" if file.suffix == ".tsv" else ","}
            table = pd.read_csv(file, dtype=str, **options).drop(
                columns=["group", "last_seen"], errors="ignore"
            )
            table[table.iloc[:, 0].isin(ids)].to_csv(file, index=False, **options)
        elif file.stem.split("_")[0] not in ids:
            file.unlink()
    return target


@pytest.mark.parametrize("kind", every_kind())
def test_a_copy_scores_as_the_original_alone_and_in_a_batch(folder, tmp_path, kind):
    expected, raw = final_model(folder, kind, tmp_path / "original")
    shutil.move(tmp_path / "original", tmp_path / "copy")
    ids = list(expected["id"].unique())
    for name, chosen in (("batch", ids[:4]), ("alone", ids[2:3])):
        scores = api.predict(tmp_path / "copy", new_people(raw, tmp_path / name, chosen))
        both = expected.merge(scores, on=list(expected.columns.intersection(["id", "date"])))
        assert len(both) == expected["id"].isin(chosen).sum()
        np.testing.assert_allclose(both["probability_y"], both["probability_x"], atol=1e-5)


def test_the_command_gives_reasons_and_flags(folder, tmp_path):
    _, raw = final_model(folder, "band_power", tmp_path / "model")
    data = new_people(raw, tmp_path / "new", ["sim0001", "sim0002", "sim0003", "sim0004"])
    write_edf(
        data / "eeg/sim0002.edf", np.random.default_rng(0).normal(0, 3000, (8, 1536)), CHANNELS, 128
    )
    (data / "eeg/sim0003.edf").write_bytes(b"")
    shutil.move(data / "eeg/sim0004.edf", data / "eeg/unlisted.edf")
    assert "Scored 2 of 5; 1 unlike" in Project(tmp_path).call("szfuse", "predict", "model", "new")
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="id")
    assert list(scores) == [
        "probability",
        "decision",
        "uncertainty",
        "unlike_training",
        "absent_inputs",
        "reason",
    ]
    assert list(scores["unlike_training"].dropna().index) == ["sim0002"]
    assert list(scores["reason"].dropna().index) == ["sim0003", "sim0004", "unlisted"]
    assert scores.loc["sim0003", "reason"].startswith("eeg/sim0003.edf: ")
    assert "holds no earlier scores" in Project(tmp_path).call(
        "szfuse", "predict", "model", "new", "--out", "new/participants.tsv", fails=True
    )


@pytest.mark.parametrize("kind", ["auto", "logistic"])
def test_an_absent_table_is_like_one_without_the_person_and_is_named(tmp_path, kind):
    tables = {"fnc": {"file": "fnc.csv", "connectivity": True}, "sbm": {"file": "sbm.csv"}}
    study = prepared(
        tmp_path / "raw", PEOPLE | {"simulate": {"people": 12}, "tables": tables}, kind, {}
    )
    model = study.fit(task_of(study.cohort, Fit(scheme="final")))
    save_final(model, study.recipe, study.cohort, tmp_path / "model")
    data = new_people(tmp_path / "raw", tmp_path / "new", ["sim0001", "sim0002"])
    pd.read_csv(data / "fnc.csv")[1:].to_csv(data / "fnc.csv", index=False)
    without_row = api.predict(tmp_path / "model", data)
    assert list(without_row["absent_inputs"]) == ["fnc", ""]
    (data / "fnc.csv").unlink()
    without_file = api.predict(tmp_path / "model", data)
    assert list(without_file["absent_inputs"]) == ["fnc", "fnc"]
    assert without_file["probability"][0] == pytest.approx(without_row["probability"][0])
    for file in ("sbm.csv", "participants.tsv"):
        (data / file).unlink()
        with pytest.raises(api.UserError, match=f"{file}. Lay out"):
            api.predict(tmp_path / "model", data)


def test_new_people_need_no_dropped_column(tmp_path):
    tables = {"own": {"file": "participants.tsv", "drop": ["group", "site"]}}
    settings = PEOPLE | {"simulate": {"people": 12}, "tables": tables}
    study = prepared(tmp_path / "raw", settings, "auto", {})
    model = study.fit(task_of(study.cohort, Fit(scheme="final")))
    save_final(model, study.recipe, study.cohort, tmp_path / "model")
    data = new_people(tmp_path / "raw", tmp_path / "new", ["sim0001", "sim0002"])
    scores = api.predict(tmp_path / "model", data)
    np.testing.assert_allclose(scores["probability"], model.predict(study.samples)[:2])


def test_a_pickle_a_changed_file_and_an_unknown_format_are_refused(tmp_path):
    def refused(change, message):
        copy = shutil.copytree(KEPT / "svm", tmp_path / message.replace(" ", "_"))
        change(copy)
        with pytest.raises(api.UserError, match=message):
            api.predict(copy, KEPT / "data")

    def newer(copy):
        card = json.loads((copy / "model.json").read_text())
        (copy / "model.json").write_text(json.dumps(card | {"format": 99}))

    refused(lambda copy: (copy / "state/model.pkl").write_bytes(pickle.dumps({})), "is a pickle")
    refused(
        lambda copy: (copy / "state/estimator.skops").write_bytes(pickle.dumps({})), "was changed"
    )
    refused(newer, "format version 99")


@pytest.mark.parametrize("name", ["svm", "cnn_transformer"])
def test_folders_of_format_1_still_score_the_same(name):
    """If this fails, users' folders need a migration. Never make these folders again."""
    expected = pd.read_csv(KEPT / f"{name}.csv")
    scores = api.predict(KEPT / name, KEPT / "data")
    np.testing.assert_allclose(scores["probability"], expected["probability"], atol=1e-4)


def test_scoring_with_a_network_prints_only_the_summary(tmp_path):
    said = Project(tmp_path).call("szfuse", "predict", KEPT / "cnn_transformer", KEPT / "data")
    assert said.startswith("Scored") and said.endswith("not for diagnosis.\n")
