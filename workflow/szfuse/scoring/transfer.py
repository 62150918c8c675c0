"""External validation: one study's final model scores another study's cohort."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from szfuse.config.jobs import Fit, TransferJob
from szfuse.errors import UserError
from szfuse.evaluation.cohort import load_cohort
from szfuse.evaluation.predictions import Scored, prediction_table
from szfuse.scoring.saved import SavedModel
from szfuse.store.text import write_json


def transfer(job: TransferJob, folder: Path) -> None:
    """The recordings are processed again, at the rate, band and channels that the model knows."""
    saved, cohort = SavedModel(Path(job.model_folder)), load_cohort(Path(job.cohort), {})
    theirs, ours = ([c.casefold() for c in each["classes"]] for each in (saved.card, cohort.facts))
    if theirs == ours[::-1] and not theirs[1].isdecimal():
        raise UserError(
            f"'{job.model}' of {job.scheme.removeprefix('external_')} detects '{theirs[1]}', but this "
            f"study detects '{ours[1]}', so every score would be reversed. Set one `target.positive`."
        )
    recordings = cohort.recordings
    if len(seen := recordings[recordings["fingerprint"].isin(saved.card["fingerprints"])]):
        raise UserError(
            f"{Path(job.raw, seen['file'].iloc[0])} is also in the study that trained '{job.model}', "
            "so the test would not be external. Exclude that person from one of the studies."
        )
    with TemporaryDirectory(prefix="szfuse-") as work:
        samples = saved.cohort(Path(job.raw), Path(work), job.study).samples
        keys = ["id", "date"] if samples.dated else ["id"]
        usable = samples.frame[keys].assign(new=np.arange(len(samples)))[
            samples.has(*saved.model.inputs)
        ]
        both = cohort.samples.frame[keys].reset_index(names="sample").merge(usable, on=keys)
        if both.empty:
            raise UserError(
                f"'{job.model}' of {job.scheme.removeprefix('external_')} can score nobody here. Run "
                f"`szfuse predict {job.model_folder} {job.raw}` for the reasons, or remove `external`."
            )
        rows = both["sample"].to_numpy()
        probabilities = saved.model.predict(samples.take(both["new"].to_numpy()))
    scored = Scored(
        Fit(scheme=job.scheme),
        None,
        rows,
        cohort.labels[rows],
        probabilities,
        saved.model.threshold,
    )
    prediction_table(job.model, cohort.samples, [scored]).to_parquet(folder / "predictions.parquet")
    write_json(folder / "log.json", [])
