"""The studies that `--all` times. Each function lays one out in a folder."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ruamel.yaml import YAML

from benchmarks import nimh, ravdess, speech_cohort
from benchmarks.commands import write_study
from benchmarks.harness import real_data
from szfuse.datasets import simulated_relapse
from szfuse.datasets.fetch import fetch
from szfuse.datasets.simulate import invent_people, write_participants

SHIPPED = YAML(typ="safe").load(Path(__file__).parents[1] / "params.yaml")["studies"]
PEOPLE = {key: SHIPPED["demo"][key] for key in ("participants", "target")}
BARE = {"explain": False, "controls": False}


def small(folder: Path) -> None:
    """24 simulated people with every kind of input, and `auto`."""
    changes = {"simulate": {"people": 24, "seed": 5}, "models": {"auto": {}}}
    write_study(folder, "small", SHIPPED["demo"] | changes)


def public(name: str, copy: str, models: list[str], evaluation: dict, folder: Path) -> None:
    fetch(name, str(real_data() / copy), folder / "data/raw" / name)
    write_study(
        folder, name, SHIPPED[name] | {"models": {m: {} for m in models}, "evaluation": evaluation}
    )


def eeg(people: int, folder: Path) -> None:
    """A minute of simulated EEG a person, and one epoch of a compact network."""
    network = {"epochs": 1, "final_epochs": 0}
    study = {"simulate": {"people": people, "seconds": 60}, "eeg": SHIPPED["demo"]["eeg"]}
    write_study(
        folder,
        "eeg",
        PEOPLE | study | {"evaluation": BARE | {"folds": 2}, "models": {"fusion_vit": network}},
    )


def speech(people: int, seconds: float, tasks: list[str] | None, folder: Path) -> None:
    """Simulated voices at 44.1 kHz, and one epoch of a compact network."""
    speech_cohort.write(folder / "data/raw/speech", people, seconds, tasks)
    network = {"pretrained": False, "epochs": 1, "warmup_epochs": 0, "task_weights": "equal"}
    study = {"speech": SHIPPED["demo"]["speech"], "evaluation": BARE | {"folds": 2}}
    write_study(folder, "speech", PEOPLE | study | {"models": {"resnet18": network}})


def wide_table(folder: Path) -> None:
    """2,000 simulated people by 5,000 features."""
    raw, rng = folder / "data/raw/wide", np.random.default_rng(0)
    raw.mkdir(parents=True)
    people = invent_people(2000, rng)
    write_participants(raw, people)
    values = rng.normal(size=(2000, 5000))
    values[:, :50] += 0.25 * people[["label"]].to_numpy()
    table = pd.DataFrame(values.round(4), index=people["id"].rename("participant_id"))
    table.add_prefix("x").to_csv(raw / "wide.csv")
    study = {"tables": {"wide": {"file": "wide.csv"}}, "models": {"logistic": {}, "svm": {}}}
    write_study(folder, "wide", PEOPLE | study)


def visits(folder: Path) -> None:
    """1,000 simulated people with 24 visits each."""
    raw = folder / "data/raw/visits"
    raw.mkdir(parents=True)
    simulated_relapse.write(raw, 1000, 1.2, np.random.default_rng(3), visits=24, dropout=0)
    write_study(folder, "visits", SHIPPED["demo_relapse"] | {"simulate": None})


def journals(folder: Path) -> None:
    """Simulated journals of 30 people, read by the default sentiment model."""
    changes = {
        "simulate": {"people": 30},
        "journals": {"file": "journals.csv"},
        "models": {"logistic": {}},
    }
    write_study(
        folder, "journals", SHIPPED["demo_relapse"] | changes | {"evaluation": {"folds": 2}}
    )


THROUGH_EVERY_INTERFACE = {
    "small": small,
    "msu_classical": partial(public, "msu", "msu", ["band_power", "riemann"], {}),
}
THROUGH_SZFUSE = {
    "msu_auto": partial(public, "msu", "msu", ["auto"], {"repeats": 10}),
    "msu_fusion_vit": partial(public, "msu", "msu", ["fusion_vit"], {}),
    "msu_cnn_transformer": partial(public, "msu", "msu", ["cnn_transformer"], {}),
    "mlsp_auto": partial(public, "mlsp", "mlsp2014", ["auto"], {"repeats": 10}),
    "mlsp_msrnn": partial(public, "mlsp", "mlsp2014", ["msrnn"], {"repeats": 10}),
    "ravdess": ravdess.study,
    "nimh": nimh.study,
    "wide_table": wide_table,
    "visits": visits,
    "journals": journals,
    "speech_paper_size": partial(speech, 230, 60, None),
    "eeg_84": partial(eeg, 84),
    "eeg_840": partial(eeg, 840),
    "speech_230": partial(speech, 230, 10, ["neutral"]),
    "speech_2300": partial(speech, 2300, 10, ["neutral"]),
}
