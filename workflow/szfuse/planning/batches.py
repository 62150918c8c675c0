"""Batches of the recordings that lack an artefact. A process for each would cost more than the work."""

from collections import Counter

from szfuse.config.jobs import BatchJob, Recording
from szfuse.planning.jobs import Job
from szfuse.planning.study_plan import StudyPlan
from szfuse.store.seals import recording_seal

SMALLEST_BATCH = 16
LARGEST_BATCH = 250


def plan_batches(plan: StudyPlan, cores: int) -> tuple[list[Job], Counter[str]]:
    """The jobs, and for each step how many artefacts they will compute."""
    missing: Counter[str] = Counter()
    jobs: list[Job] = []
    for modality in plan.study.recordings:
        steps = [shelf for shelf in plan.shelves.asked.values() if shelf.modality == modality]
        pending: list[Recording] = []
        distinct = {(r.id, r.key): r for r in plan.found.recordings if r.modality == modality}
        for recording in distinct.values():
            lacking = [
                shelf.step
                for shelf in steps
                if not plan.memo.is_whole(recording_seal(shelf, recording.id, recording.key))
            ]
            missing.update(lacking)
            pending += [recording] * bool(lacking)
        count = max(min(cores, len(pending) // SMALLEST_BATCH), -(-len(pending) // LARGEST_BATCH))
        for part in range(count):
            spec = BatchJob(
                raw=plan.found.raw.as_posix(),
                recordings=tuple(pending[part::count]),
                layouts=plan.found.layouts,
                shelves=tuple(steps),
            )
            weight = 2 + 0.2 * len(spec.recordings)
            jobs.append(Job(plan.name, "recordings", f"{modality}{part}", spec=spec, weight=weight))
    return jobs, missing
