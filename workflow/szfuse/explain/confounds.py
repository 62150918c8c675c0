"""What could give a label away without being the illness: a column for each candidate."""

import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.features.registry import MODALITIES
from szfuse.inputs.samples import Samples

PROPERTIES = {
    "seconds": "length",
    "rate": "sampling rate",
    "level_db": "level",
    "bandwidth_hz": "bandwidth",
    "mains_db": "mains power",
    "noise_db": "background noise",
    "below_voice_db": "power below the voice",
    "above_band_db": "power above the pass band",
}
MODALITY_NAMES = {"eeg": "EEG", "speech": "speech"}
BLANK_COLUMNS = 20


def confounds(results: Results) -> dict[str, pd.DataFrame]:
    """The variables of each control that the study allows, row for row with the samples."""
    study, samples = results.study, results.samples
    found = {"covariates": samples.covariates} if study.covariates else {}
    if study.site:
        found["site"] = samples.frame[["site"]].set_axis([study.site], axis=1)
    if study.recordings:
        parts = [_properties(samples, modality) for modality in study.recordings]
        found["recording properties"] = pd.concat(parts, axis=1)
    return found | {"missingness": _missingness(results)}


def _properties(samples: Samples, modality: str) -> pd.DataFrame:
    notes = samples.notes(MODALITIES[modality].first_step)
    each = pd.DataFrame([note.get("properties", {}) for note in notes], dtype=float)
    means = each.groupby(samples.recordings(modality)["sample"]).mean().reindex(range(len(samples)))
    names = (f"{PROPERTIES[key]} ({key})" if key in PROPERTIES else key for key in means)
    return means.set_axis([f"{MODALITY_NAMES[modality]} {name}" for name in names], axis=1)


def _missingness(results: Results) -> pd.DataFrame:
    study, samples = results.study, results.samples
    # A blank in `history` is a fact about the person, such as having had no relapse.
    tables = [name for name in study.table_names if name != "history"]
    columns = {f"missing {name}": ~samples.has(name) for name in (*study.recordings, *tables)}
    for modality in study.recordings:
        people = samples.recordings(modality).groupby("task")["id"].nunique()
        for task in people.index[people >= MIN_PEOPLE]:
            columns[f"missing {modality} task {task}"] = ~samples.only_task(task).has(modality)
    for name in [*tables, *["covariates"] * bool(study.covariates)]:
        blank = samples.table(name).isna()
        for column in blank.var().nlargest(BLANK_COLUMNS).index:
            columns[f"missing {column} in {name}"] = blank[column].to_numpy()
        columns[f"share of blanks in {name}"] = blank.mean(axis=1).to_numpy()
    distinct: dict[bytes, str] = {}
    for name, values in columns.items():
        distinct.setdefault(values.astype(float).tobytes(), name)
    return pd.DataFrame({name: columns[name] for name in distinct.values()}, dtype=float)
