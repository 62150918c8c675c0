"""Every model of the registry at toy size, each with a simulated study that it can read."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from inprocess import EEG, PEOPLE, SPEECH, TABLES, VISITS
from szfuse.models.registry import MODELS, settings_class

COVARIATES = {"covariates": ["age", "sex", "education"]}
FOLDS = {"evaluation": {"folds": 3}}
STUDIES = {
    "eeg": PEOPLE | EEG | {"simulate": {"people": 30, "seconds": 12, "effect": 0}},
    "speech": PEOPLE | SPEECH | COVARIATES | {"simulate": {"people": 24, "effect": 0}},
    "tables": PEOPLE | TABLES | {"simulate": {"people": 40, "effect": 0}},
    "visits": VISITS | {"covariates": ["age", "sex"], "simulate": {"people": 40, "effect": 0}},
    "all": PEOPLE
    | EEG
    | SPEECH
    | TABLES
    | {"simulate": {"people": 24, "seconds": 12, "effect": 0}},
}
STUDY_OF_FILE = {"eeg_networks": "eeg", "relapse": "visits", "auto": "all"}
TOYS = {
    kind: (STUDY_OF_FILE.get(file.stem, file.stem), settings)
    for file in sorted(Path(__file__).with_name("leakage").glob("toys/*.yaml"))
    for kind, settings in YAML(typ="safe").load(file).items()
}


def toy(kind):
    """The study's name, the study, and the model's settings."""
    assert kind in TOYS, f"give '{kind}' toy settings in tests/leakage/toys/"
    name, settings = TOYS[kind]
    return name, STUDIES[name] | FOLDS, settings


def every_kind(slow_if_costly=False):
    return [
        pytest.param(
            kind, marks=[pytest.mark.slow] * (slow_if_costly and settings_class(kind)().costly)
        )
        for kind in MODELS
    ]
