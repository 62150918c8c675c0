"""One study's final model scores another study's people."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from inprocess import EEG, PEOPLE
from projects import QUIET, Project
from szfuse import api

pytestmark = pytest.mark.slow


def two_studies(folder, seed=2, **changes):
    """`s` is scored by the `auto` of `source`, and has a model of another name itself."""
    evaluation = QUIET | {"permutations": 0, "learning_curve": False}
    common = PEOPLE | EEG | {"tables": {"sbm": {"file": "sbm.csv"}}}
    source = {
        "simulate": {"people": 10, "seconds": 12, "seed": 1},
        "evaluation": evaluation,
        "models": {"auto": {}},
    }
    tested = {
        "simulate": {"people": 8, "seconds": 12, "seed": seed},
        "evaluation": evaluation | {"external": ["source"]},
        "models": {"band_power": {}},
    }
    studies = {"source": common | source, "s": common | tested | changes}
    project = Project(folder)
    project.write_params(json.loads(json.dumps({"run": ["s"], "studies": studies})))
    return project


def test_external_scores_are_the_saved_models_and_unfair_tests_are_refused(tmp_path):
    project = two_studies(tmp_path)
    project.call("szfuse", "run")
    rows = api.load_predictions("s", tmp_path).query("scheme == 'external_source'")
    expected = api.predict(tmp_path / "results/source/models/auto", project.raw)
    assert list(rows["id"]) == list(expected["id"]) and len(rows) == 8
    np.testing.assert_allclose(rows["probability"], expected["probability"])
    table = pd.read_csv(project.results / "tables/external.csv")
    auc = roc_auc_score(rows["label"], rows["probability"])
    assert list(table["auc"]) == [pytest.approx(auc, abs=1e-4)]
    assert list(json.loads((project.results / "metrics.json").read_text())) == ["band_power"]
    assert project.computed("szfuse", "run") == {}

    two_studies(tmp_path, target=PEOPLE["target"] | {"positive": "control"})
    assert "would be reversed" in project.call("szfuse", "run", fails=True)

    two_studies(tmp_path)
    copy = (tmp_path / "data/raw/source/eeg/sim0003.edf").read_bytes()
    (project.raw / "eeg/sim0001.edf").write_bytes(copy)
    assert "would not be external" in project.call("szfuse", "run", fails=True)
