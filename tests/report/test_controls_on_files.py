"""Controls from raw files onwards."""

import numpy as np
import pandas as pd
import pytest
import soundfile
from invented_results import follows
from scipy import signal

from inprocess import EEG, PEOPLE, SPEECH, prepared
from szfuse.config.study import Study
from szfuse.datasets.msu import convert
from szfuse.datasets.simulated_folder import ensure_simulated
from szfuse.evaluation.results import Results
from szfuse.explain.controls import analyse
from szfuse.store.memo import Memo

pytestmark = pytest.mark.slow


def cautions(raw, settings):
    cohort = prepared(raw, settings).cohort
    results = Results("test", Study.model_validate(cohort.facts["study"]), raw, cohort, {}, {})
    return {e.title: e.caption for e in analyse(results) if getattr(e, "warning", False)}


def test_a_narrow_microphone_is_flagged_though_the_files_share_one_rate(tmp_path):
    raw, settings = tmp_path / "raw", PEOPLE | SPEECH | {"covariates": ["age", "sex"]}
    simulated = settings | {"simulate": {"people": 50, "effect": 0}, "models": {"logistic": {}}}
    ensure_simulated(Study.model_validate(simulated), raw, Memo())
    assert cautions(raw, settings) == {}

    people = pd.read_csv(raw / "participants.tsv", sep="\t")
    narrow = follows((people["group"] == "schizophrenia").to_numpy(), np.random.default_rng(0))
    for person in people["participant_id"][narrow]:
        for path in raw.glob(f"speech/{person}_*.wav"):
            voice, rate = soundfile.read(path)
            filtered = signal.sosfiltfilt(signal.butter(12, 3400, fs=rate, output="sos"), voice)
            soundfile.write(path, filtered, rate)
    found = cautions(raw, settings)
    print(found)
    assert list(found) == ["Recording properties alone"]
    assert "bandwidth" in found["Recording properties alone"]


def test_msu_is_flagged_for_its_power_above_the_pass_band(real_data, tmp_path):
    (raw := tmp_path / "raw").mkdir()
    convert(real_data / "msu", raw)
    found = cautions(raw, PEOPLE | EEG)
    print(found)
    assert "power above the pass band" in found["Recording properties alone"]
