import pytest

from projects import CHECKOUT
from szfuse.config.params import load_params
from szfuse.errors import Problems, UserError
from szfuse.planning.recipes import choose_models

HEAD = "run: [s]\nstudies:\n  s:\n    participants: {file: p.csv, id: id}\n"
TARGET = "    target: {column: g, positive: no}\n"


def choices(tmp_path, text):
    (tmp_path / "params.yaml").write_text(text)
    study, problems = load_params(tmp_path / "params.yaml").study("s"), Problems()
    found = choose_models("s", study, problems)
    problems.stop_if_any()
    return study, found


def test_every_shipped_study_is_valid():
    params, problems = load_params(CHECKOUT / "params.yaml"), Problems()
    for name in params.studies:
        assert choose_models(name, params.study(name), problems)
    assert problems.found == []


def test_values_mean_what_people_and_dvc_mean(tmp_path):
    models = (
        "    models: {fusion_vit: {preset: paper, learning_rate: 1e-05, epochs: 010}, riemann: }"
    )
    study, found = choices(
        tmp_path, f'\ufeff{HEAD}{TARGET}    eeg: {{files: "{{id}}.edf"}}\n{models}'
    )
    assert study.target.positive == "no"
    assert (found["fusion_vit"].settings.learning_rate, found["fusion_vit"].settings.epochs) == (
        1e-5,
        10,
    )
    assert list(found) == ["fusion_vit", "riemann"]


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "run: this key is required"),
        ("run: [x]\nstudies: {s: {}}", "there is no study 'x'"),
        (HEAD + "    models: {}", "studies.s.target: this key is required"),
        (HEAD + TARGET + TARGET, "line 6.*duplicate key"),
        (
            HEAD + TARGET + "    eeg: {files: eeg/{id}.edf}",
            "line 6.*patterns with braces in quotes",
        ),
        (HEAD + TARGET + "    covariates: age\n    models: {}", r"Write \[age\]"),
        (HEAD + TARGET + "    models: {auto: {}}", "models.auto: it has nothing to learn from"),
        (HEAD + TARGET + "    models: {a b: {}}", "a name may hold only"),
        (
            HEAD + TARGET + "    evaluation: {folds: 1}\n    models: {}",
            "evaluation.folds: the value should be",
        ),
        (HEAD + TARGET + "    eeg: {files: '../{id}.edf'}\n    models: {}", "must stay inside"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        choices(tmp_path, text)
