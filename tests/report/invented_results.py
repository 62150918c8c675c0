"""Results as the pipeline stores them, with invented predictions instead of fits."""

import json

import numpy as np
import pandas as pd

from szfuse.config.jobs import Fit, Recipe, Shelf
from szfuse.config.study import Study
from szfuse.evaluation.cohort import Cohort
from szfuse.evaluation.predictions import Scored, prediction_table
from szfuse.evaluation.results import Results
from szfuse.evaluation.schemes import task_of
from szfuse.features.preview import preview
from szfuse.inputs.samples import Inputs
from szfuse.store.seals import SEAL, recording_seal
from szfuse.store.text import write_json

MADE = {"key": "0123abcd", "versions": {"numpy": "2.0"}, "hardware": "x86_64", "threads": 1}
SHELF = Shelf(step="speech_features", modality="speech", settings={}, folder="nowhere", key="k")


def follows(labels, random, share=0.8):
    """True for exactly this share of the positives, and for the rest of the negatives."""
    marked = np.zeros(len(labels), bool)
    for label, part in ((1, share), (0, 1 - share)):
        members = random.permutation(np.flatnonzero(labels == label))
        marked[members[: round(part * len(members))]] = True
    return marked


def invent_cohort(people=60, seed=0, confound=None, **settings):
    """Results with no model. The label follows the `confound`, if any, and nothing else."""
    random = np.random.default_rng(seed)
    labels = np.arange(people) % 2

    def coin(name):
        return follows(labels, random) if name == confound else random.random(people) < 0.5

    ids = [f"sub-QX{number:04d}" for number in range(people)]
    sites = np.where(coin("site"), "north", "south")
    frame = pd.DataFrame({"id": ids, "group": np.arange(people), "site": sites})
    age = (random.normal(30, 4, people) + 15 * coin("age")).round()
    covariates = pd.DataFrame({"age": age, "sex": np.where(coin("sex"), "F", "M")})
    scales = pd.DataFrame(random.normal(size=(people, 3)), columns=["a", "b", "c"])
    scales[coin("missingness")] = np.nan
    panss = np.where(labels == 1, random.normal(60, 14, people), np.nan)

    notes = []
    for narrow in coin("bandwidth"):
        properties = {name: random.normal() for name in ("seconds", "level_db", "above_band_db")}
        properties |= {"rate": 22050, "bandwidth_hz": random.normal(4e3 if narrow else 1e4, 100)}
        hertz = np.arange(1.0, 200)
        picture = preview(random.normal(size=800), 400, hertz, 1 / hertz, "full scale")
        found = {"measures": {"clipped_share": 0.0}, "actions": ["Removed the offset."]}
        notes.append(found | {"properties": properties, "preview": picture})
    links = pd.DataFrame({"sample": np.arange(people), "id": ids, "task": None, "key": "k"})
    recordings = links[["id", "task"]].assign(
        modality="speech",
        date=pd.NaT,
        file=[f"speech/{id}.wav" for id in ids],
        reason=None,
        notes=[json.dumps(note) for note in notes],
    )
    inputs = Inputs(
        frame,
        {"covariates": covariates, "scales": scales},
        recordings={"speech": links},
        layouts={"speech": {"rate": 22050, "ceiling_hz": 8000.0}},
        shelves={"speech_features": SHELF},
        memo={("notes", "speech_features"): notes},
    )
    inputs.memo["seals", "speech_features"] = (
        [recording_seal(SHELF, id, "k") for id in ids],
        np.arange(people),
    )
    study = Study.model_validate(
        {
            "participants": {"file": "participants.csv", "id": "id"},
            "target": {"column": "group", "positive": "patient"},
            "site": "hospital",
            "covariates": ["age", "sex"],
            "describe": ["panss"],
            "speech": {"files": "speech/{id}.wav"},
            "tables": {"scales": {"file": "scales.csv"}},
            "models": {"auto": {}},
        }
        | settings
    )
    loss = {
        "id": "sub-QXLOST",
        "unit": "person",
        "reason": "no label",
        "detail": "row of sub-QXLOST",
    }
    facts = {"people_listed": people + 1, "classes": ["control", "patient"], "raw_key": "feedbeef"}
    cohort = Cohort(
        inputs.samples,
        pd.DataFrame({"label": labels}),
        pd.DataFrame({"panss": panss}),
        pd.DataFrame([loss]).assign(date=pd.NaT),
        recordings,
        facts | {"folds": study.evaluation.folds, "seed": 0},
    )
    return Results("invented", study, None, cohort, {}, {})


def add_model(results, folder, name, schemes, skill=1.5, kind="logistic", parts=(), history=()):
    """Store predictions for `schemes`, each with its number of repeats."""
    random, scored, log = np.random.default_rng(len(results.recipes)), [], []
    quirk = random.normal(size=len(results.labels))
    for scheme, repeats in schemes.items():
        folds = {"holdout": 1, "site": len(set(results.samples.sites))}
        for repeat, fold in np.ndindex(repeats, folds.get(scheme, results.study.evaluation.folds)):
            fit = Fit(scheme=scheme, repeat=repeat, fold=fold)
            _, test, labels = task_of(results.cohort, fit)
            for part in (None, *parts * (scheme == "cv")):
                strength = skill if part is None and not scheme.startswith("only_") else skill / 3
                noise = quirk[test] + 0.3 * random.normal(size=len(test))
                probability = 1 / (1 + np.exp(-strength * (results.labels[test] - 0.5) - noise))
                scored.append(Scored(fit, part, test, labels[test], probability, 0.5))
            learned = {"weights": {"scales": 0.5}} if parts else {}
            log.append({"model": name, **fit.model_dump(), "history": history, "learned": learned})
    (fits := folder / "fits" / name).mkdir(parents=True)
    prediction_table(name, results.samples, scored).to_parquet(fits / "predictions.parquet")
    write_json(fits / "log.json", log)
    for place in (fits, fits.parent):
        write_json(place / SEAL, {"made": MADE})
    results.cohort.folder = fits.parent
    results.recipes[name] = Recipe(kind=kind, settings={"epochs": 3}, inputs=("scales",))
    results.fits[name] = [fits]


def invent_everything(folder, results=None):
    """A study with every scheme."""
    results = results or invent_cohort(confound="site", simulate={})
    schemes = {"cv": 2, "permutation": 19, "site": 1, "holdout": 10, "only_scales": 2}
    schemes |= {"learning_25": 1, "learning_50": 1, "learning_75": 1, "external_other": 1}
    add_model(results, folder, "auto", schemes, kind="auto", parts=("speech", "scales"))
    history = [
        {"epoch": epoch, "gradient_change": 1 / epoch, "stable_share": epoch / 10}
        | {"train_loss": 1 / epoch, "validation_loss": 1.2 / epoch}
        | {"train_accuracy": 0.9 - 0.3 / epoch, "validation_accuracy": 0.8 - 0.3 / epoch}
        | {"train_auc": 1 - 0.3 / epoch, "validation_auc": 0.9 - 0.3 / epoch}
        for epoch in (1, 2, 3)
    ]
    add_model(results, folder, "full", {"cv": 2, "holdout": 10}, 3, "fusion_vit", history=history)
    add_model(results, folder, "half", {"cv": 2}, 0.2, "vit_concat", history=history)
    return results
