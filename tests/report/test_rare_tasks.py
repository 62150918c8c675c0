"""A task is part of a file's name, so one that few people have could be a person's name."""

import pandas as pd
from invented_results import add_model, invent_cohort

from szfuse.explain.tasks import reading_time
from szfuse.report.summary import write_summary


def test_a_task_too_rare_to_fit_is_not_named_among_the_weights(tmp_path):
    results = invent_cohort(20)
    add_model(results, tmp_path, "fused", {"cv": 1}, parts=("neutral",))
    recipe = results.recipes["fused"]
    results.recipes["fused"] = recipe.model_copy(update={"tasks": ("neutral", "jane_doe")})
    for log in results.logs:
        log["learned"] = {"task_weights": {"neutral": 1.0, "jane_doe": 0.0}}
    write_summary(results, tmp_path)
    assert pd.read_csv(tmp_path / "tables" / "learned.csv")["name"].tolist() == ["neutral"]


def test_a_rare_task_has_no_reading_time():
    results = invent_cohort(20)
    results.samples.inputs.recordings["speech"]["task"] = ["neutral"] * 18 + ["jane_doe"] * 2
    for number, note in enumerate(results.samples.notes("speech_features")):
        note["measures"]["reading_seconds"] = 30 + number
    found = reading_time(results)
    assert found["task"].tolist() == ["neutral", "neutral"]
    assert found["mean_seconds"].tolist() == [38, 39]
