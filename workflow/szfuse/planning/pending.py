"""What is left to do for a study, and why."""

from dataclasses import dataclass
from pathlib import Path

from szfuse.config.jobs import PublishJob
from szfuse.planning.batches import plan_batches
from szfuse.planning.jobs import STATE, Job
from szfuse.planning.publish import is_published
from szfuse.planning.study_plan import StudyPlan
from szfuse.store.text import read_json

CHANGES = {
    "settings": "its settings changed",
    "layout": "the recordings' common rate, band or channels changed",
    "code": "its code changed",
    "libraries": "a library's version changed",
    "inputs": "its inputs changed",
}


@dataclass
class Pending:
    jobs: list[Job]
    reasons: dict[str, str]
    """What would be built, in words, and why."""


def pending(plan: StudyPlan, cores: int) -> Pending:
    batches, missing = plan_batches(plan, cores)
    plan.index.needs = batches
    stale = [job for job in plan.jobs if not plan.memo.is_whole(job.output)]
    jobs = [*batches, *([plan.index] if batches else []), *stale]
    spec = _publishing(plan)
    if jobs or not is_published(spec, plan.memo):
        jobs.append(Job(plan.name, "publish", "results", spec=spec, needs=list(jobs), weight=0.2))

    record = Path(spec.record)
    built = read_json(record) if record.is_file() else {}

    def why(title: str, otherwise: str) -> str:
        if title not in built:
            return "not built yet"
        now = spec.ingredients[title]
        return (
            " and ".join(CHANGES[part] for part in now if now[part] != built[title].get(part))
            or otherwise
        )

    reasons = {
        f"{step} of {count} recording{'s' * (count > 1)}": why(
            step, "new or changed files, or damaged artefacts"
        )
        for step, count in missing.items()
    }
    reasons |= {job.title: why(job.title, "its artefact is missing or damaged") for job in stale}
    if jobs and not reasons:
        reasons["published results"] = "they differ from the stored ones"
    return Pending(jobs, reasons)


def _publishing(plan: StudyPlan) -> PublishJob:
    sources = [(plan.summary.folder, ""), (plan.report.folder, "")]
    sources += [(plan.export.folder, "features")] if plan.export else []
    sources += [(f"{plan.final(model).folder}/final", f"models/{model}") for model in plan.fits]
    jobs = {job.title: job.keyed.ingredients for job in plan.jobs if job.keyed}
    return PublishJob(
        results=plan.results.as_posix(),
        sources=tuple(sources),
        record=f"{STATE}/built/{plan.name}.json",
        ingredients=plan.shelves.ingredients | jobs,
    )
