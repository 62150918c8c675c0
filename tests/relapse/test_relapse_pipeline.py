import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from test_sentiment import tiny_classifier

from szfuse.datasets import simulated_relapse
from szfuse.models.folder import load_model

PARAMS = """
run: [follow_up]
studies:
  follow_up:
    participants: {file: participants.csv, id: id}
    target: {relapses: relapses.csv, followed_until: last_seen}
    visits: {file: visits.csv}
    journals: {file: journals.csv, model: classifier}
    eeg: {files: "eeg/{id}_{date}.edf", max_age_days: 40}
    evaluation: {folds: 2, variants: false, controls: false, explain: false, q_table: {action: contact}}
    models: {relapse_fusion: {epochs: 2, pretrain_epochs: 1}, rule_table: {}}
"""
TWO_STUDIES = """
run: [source]
studies:
  source:
    simulate: {people: 8, seconds: 12}
    participants: {file: participants.tsv, id: participant_id}
    target: {column: group, positive: schizophrenia}
    eeg: {files: "eeg/{id}.edf"}
    evaluation: &quick {folds: 2, variants: false, controls: false, explain: false}
    models: {cnn_transformer: {epochs: 1}}
  follow_up:
    simulate: {people: 10, effect: 2}
    participants: {file: participants.csv, id: id}
    target: {relapses: relapses.csv, followed_until: last_seen}
    visits: {file: visits.csv}
    eeg: {files: "eeg/{id}_{date}.edf"}
    evaluation: *quick
    models:
      relapse_fusion:
        epochs: 1
        encoder_pace: 1.0e-9
        pretrained_model: results/source/models/cnn_transformer
"""


@pytest.fixture
def szfuse(tmp_path):
    def run(*arguments):
        command = [Path(sys.executable).with_name("szfuse"), *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.mark.slow
def test_another_studys_encoder_is_taken_over_and_not_needed_for_scoring(tmp_path, szfuse):
    (tmp_path / "params.yaml").write_text(TWO_STUDIES)
    for study in ("source", "follow_up"):
        szfuse("run", study, "--cores", "1")
    source, ours = (
        load_model(next(tmp_path.glob(f"results/{study}/models/*")))
        for study in ("source", "follow_up")
    )
    encoder = ours.members[""].network.encoder
    torch.testing.assert_close(encoder.state_dict(), source.network.encoder.state_dict())

    shutil.rmtree(tmp_path / "results/source")
    model = "results/follow_up/models/relapse_fusion"
    szfuse("predict", model, "data/raw/follow_up", "--out", "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv")["probability"].between(0, 1).all()


@pytest.mark.slow
def test_a_study_with_eeg_and_text_runs_scores_new_visits_and_keeps_its_secrets(tmp_path, szfuse):
    raw, results = tmp_path / "data/raw/follow_up", tmp_path / "results/follow_up"
    truth = simulated_relapse.write(raw, 30, 2, np.random.default_rng(0), eeg=True, visits=3)
    journals = pd.read_csv(raw / "journals.csv")
    journals.assign(text="zebrafish " + journals["text"]).to_csv(raw / "journals.csv", index=False)
    tiny_classifier(tmp_path / "classifier")
    (tmp_path / "params.yaml").write_text(PARAMS)
    printed = szfuse("run", "--cores", "1")

    (raw / "relapses.csv").unlink()
    printed += szfuse("predict", results / "models/relapse_fusion", raw, "--out", "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv")
    assert len(scores) == len(truth)
    assert scores["probability"].between(0, 1).all()

    assert "zebrafish" not in printed
    inputs = (raw, tmp_path / "classifier")
    made = [
        p for p in tmp_path.rglob("*") if p.is_file() and not any(map(p.is_relative_to, inputs))
    ]
    for path in made:
        stored = (
            pd.read_parquet(path).to_csv().encode()
            if path.suffix == ".parquet"
            else path.read_bytes()
        )
        assert b"zebrafish" not in stored, path
    assert {"alerts.csv", "q_table.csv"} <= {path.name for path in (results / "tables").iterdir()}
    assert "Risk over time" in (results / "quality.html").read_text()
    assert "Risk over time" not in (results / "report.html").read_text()
