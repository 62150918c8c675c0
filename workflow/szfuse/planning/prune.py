"""Deleting the artefacts that today's plan no longer names."""

from pathlib import Path

from szfuse.planning.jobs import STATE
from szfuse.planning.study_plan import StudyPlan
from szfuse.store.atomic import remove
from szfuse.store.seals import recording_seal


def prune(plan: StudyPlan) -> None:
    """Call it only when the plan is complete."""
    live = {Path(job.folder) for job in plan.jobs}
    live |= {
        recording_seal(shelf, recording.id, recording.key).with_suffix(suffix)
        for shelf in plan.shelves.asked.values()
        for recording in plan.found.recordings
        if recording.modality == shelf.modality
        for suffix in (".json", ".npy", ".parquet")
    }
    for pattern in ("features/*/*", "tensors/*/*", "checkpoints/*/*", "stages/*/*"):
        for path in list(plan.results.glob(pattern)):
            if path not in live:
                remove(path)
    remove(STATE / "resume" / plan.name)
