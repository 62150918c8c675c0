"""Only what changed is computed, and the results equal those of a build from nothing."""

import os
import shutil

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from projects import own_code
from szfuse.datasets.simulated_eeg import write_recording

PAGES = {"summarise": 1, "report": 1}
FITS = {"band_power": 1, "other": 1} | PAGES
COHORT = {"cohort": 1} | FITS
ONE_RECORDING = {"eeg_windows": 1, "eeg_features": 1, "export": 1} | COHORT


def append(path, text):
    path.write_text(path.read_text() + text)


def record(project, id):
    write_recording(
        project.raw / f"eeg/{id}.edf",
        np.random.default_rng(9),
        person_seed=9,
        slowing=0,
        seconds=12,
    )


def change_a_recording(project):
    record(project, "sim0003")


def change_a_recording_under_its_old_date(project):
    path = project.raw / "eeg/sim0003.edf"
    old = path.stat()
    record(project, "sim0003")
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert path.stat().st_size == old.st_size


def add_a_person(project):
    record(project, "new")
    project.edit_people(lambda people: pd.concat([people, people[:1].assign(participant_id="new")]))


def remove_a_person(project):
    project.edit_people(lambda people: people[1:])


def change_a_label(project):
    project.edit_people(lambda people: people.assign(group=["schizophrenia", *people["group"][1:]]))


def change_a_feature_setting(project):
    project.edit(lambda study: study["eeg"].update(features={"spectrum_step": 2}))


def change_a_training_setting(project):
    project.edit(lambda study: study["models"]["band_power"].update(c=0.01))


def change_an_imported_module(project):
    append(own_code(project) / "stats/ridge.py", "\nMAX_STEPS = 1\n")


def change_the_report(project):
    append(own_code(project) / "report/templates/style.css", "\nh1 { color: navy }\n")


def delete_artefacts(project):
    min(project.results.glob("tensors/eeg_windows/*.npy")).unlink()
    shutil.rmtree(min(project.results.glob("checkpoints/fit/other*")))
    (project.results / "metrics.json").unlink()


def corrupt_artefacts(project):
    for pattern in (
        "features/eeg_features/*.parquet",
        "checkpoints/fit/other*/predictions.parquet",
    ):
        path = min(project.results.glob(pattern))
        path.write_bytes(bytes(path.stat().st_size))


@pytest.mark.parametrize(
    "change, expected",
    [
        pytest.param(change_a_recording, ONE_RECORDING, marks=pytest.mark.slow),
        (change_a_recording_under_its_old_date, ONE_RECORDING),
        (add_a_person, ONE_RECORDING),
        (remove_a_person, {"export": 1} | COHORT),
        (change_a_label, COHORT),
        (change_a_feature_setting, {"eeg_features": 8, "export": 1} | FITS),
        (change_a_training_setting, {"band_power": 1} | PAGES),
        (change_an_imported_module, FITS),
        (change_the_report, {"report": 1}),
        (delete_artefacts, {"eeg_windows": 1, "other": 1}),
        (corrupt_artefacts, {"eeg_features": 1, "other": 1}),
    ],
)
def test_exactly_the_dependants_are_rebuilt(project, tmp_path, change, expected):
    project.call("szfuse", "run", "-n")  # so that the old hashes are memoised
    change(project)
    assert project.computed() == expected
    assert project.differs_from_a_fresh_build(tmp_path / "fresh") == []


def test_harmless_changes_compute_nothing(project, built):
    assert project.computed() == {}, "a moved project"
    assert project.computed() == {}, "a second run"

    for path in [*project.raw.rglob("*.*"), project.folder / "params.yaml"]:
        path.touch()
    assert project.computed() == {}, "a touch"

    package = own_code(project)
    for path in package.rglob("*.py"):
        text = path.read_text().replace('"""', '"""Reworded. ', 1)
        path.write_bytes(f"# A comment.\n{text}".replace("\n", "\r\n").encode())
    append(project.folder / "params.yaml", "# A comment.\n")
    assert project.computed() == {}, "comments, docstrings and line ends"

    append(package / "models/riemann.py", "MEAN_FROM = 3\n")
    params = YAML(typ="safe").load(project.folder / "params.yaml")
    params["studies"]["another"] = params["studies"]["s"] | {"models": {"svm": {}}}
    project.write_params(params)
    assert project.computed() == {}, "another model's code, and another study"
    assert project.published() == built.published()


def test_going_back_to_earlier_settings_only_publishes(project, built):
    change_a_training_setting(project)
    why = project.call("szfuse", "run", "-n")
    assert "band_power.folds0: its settings changed" in why and "other" not in why
    project.call("szfuse", "run")
    assert project.published() != built.published()
    shutil.copy(built.folder / "params.yaml", project.folder)
    assert project.computed("szfuse", "run", "--prune") == {}
    assert project.published() == built.published()
    assert project.artefacts().keys() == built.artefacts().keys()
