"""Whole speech studies, through the command line."""

import json

import numpy as np
import pandas as pd
import pytest
import soundfile
import soxr

from benchmarks import ravdess
from inprocess import PEOPLE, SPEECH
from projects import QUIET, Project
from szfuse.config.study import Simulation
from szfuse.datasets.simulate import simulate
from szfuse.explain.registry import RESNETS
from toys import COVARIATES, toy

pytestmark = pytest.mark.slow


def speech_project(folder, people, models, **evaluation):
    project = Project(folder)
    project.raw.mkdir(parents=True)
    simulate(project.raw, Simulation(people=people), speech=True)
    study = PEOPLE | SPEECH | COVARIATES | {"evaluation": QUIET | evaluation, "models": models}
    project.write_params({"run": ["s"], "studies": {"s": json.loads(json.dumps(study))}})
    return project


def test_a_messy_folder_gives_the_papers_outputs_and_a_model_for_new_people(tmp_path):
    models = {kind: toy(kind)[2] for kind in ("resnet18", "resnet18_ase_mfcc")}
    project = speech_project(tmp_path / "project", 20, models, explain=True, controls=True)
    speech = project.raw / "speech"
    (speech / "sim0001_neutral.wav").unlink()
    soundfile.write(speech / "sim0002_neutral.wav", np.zeros(48000), 16000)
    samples, rate = soundfile.read(speech / "sim0003_neutral.wav")
    soundfile.write(speech / "sim0003_neutral.wav", soxr.resample(samples, rate, 8000), 8000)
    project.edit_people(lambda table: table.assign(education=table["education"][2:]))
    project.call("szfuse", "run")

    def table(name):
        return pd.read_csv(project.results / "tables" / f"{name}.csv")

    scores = table("parts").set_index(["part", "model"])
    assert scores.loc["neutral", "people"].tolist() == [18, 18]
    assert scores.loc["equal weights", "people"].tolist() == [20, 20]
    plain, rich = scores.loc["equal weights", "whole_auc"]
    metrics = json.loads((project.results / "metrics.json").read_text())
    assert plain == metrics[RESNETS[0]]["auc"]
    gains = table("feature_fusion_gain").set_index("task")
    assert gains.loc["fused", "auc"] == pytest.approx(rich - plain, abs=2e-4)
    assert len(table("learned")) == len(table("reading_time")) == 6
    assert table("control_variables")["variable"].str.contains("bandwidth").any()
    report = (project.results / "report.html").read_text()
    assert "Grad-CAM beside the log-Mel image" in report
    assert "Grad-CAM of one person" not in report
    assert "it is silent" in (project.results / "quality.html").read_text().lower()

    project.edit_people(lambda table: table.drop(columns="group").assign(education=""))
    model = project.results / "models" / "resnet18_ase_mfcc"
    said = project.call("szfuse", "predict", model, project.raw, "--out", tmp_path / "scores.csv")
    assert said.endswith("not for diagnosis.\n")
    assert pd.read_csv(tmp_path / "scores.csv")["probability"].between(0, 1).sum() == 20


def test_a_failed_download_stops_the_run_with_the_remedy(tmp_path):
    project = speech_project(tmp_path / "project", 8, {"resnet18": {}})
    project.environment = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "empty")}
    output = project.call("szfuse", "run", fails=True)
    assert "Could not download" in output
    assert "weights_file" in output
    assert not (project.results / "metrics.json").exists()


def test_real_voices_give_away_their_sex(tmp_path, real_data):
    ravdess.study(tmp_path)
    Project(tmp_path).call("szfuse", "run")
    metrics = json.loads((tmp_path / "results/ravdess/metrics.json").read_text())
    predictions = pd.read_parquet(tmp_path / "results/ravdess/predictions.parquet")
    headline = predictions[(predictions["scheme"] == "cv") & predictions["task"].isna()]
    for model in ("acoustic", "resnet18_mfcc"):
        assert metrics[model]["auc"] >= 0.95
        assert headline.loc[headline["model"] == model, "id"].nunique() == 24
