"""The wide tables of features that users open: a row for each usable recording."""

from pathlib import Path

import pandas as pd

from szfuse.config.jobs import BatchJob
from szfuse.inputs.samples import feature_rows
from szfuse.store.seals import recording_seal


def export_features(job: BatchJob, folder: Path) -> None:
    for shelf in job.shelves:
        found = {
            seal: (recording.id, recording.task, recording.date)
            for recording in job.recordings
            if recording.modality == shelf.modality
            and (seal := recording_seal(shelf, recording.id, recording.key))
            .with_suffix(".parquet")
            .exists()
        }
        owners = pd.DataFrame(list(found.values()), columns=["id", "task", "date"], dtype="str")
        owners["date"] = pd.to_datetime(owners["date"])
        table = pd.concat([owners, feature_rows(list(found))], axis=1)
        table.to_parquet(folder / f"{shelf.modality}.parquet", index=False)
