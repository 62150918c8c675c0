"""The plan as Snakemake reads it: the pending jobs alone, on disk.

A cluster job parses the Snakefile again. It reads this schedule, and neither locks nor plans.
"""

import errno
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from szfuse.errors import UserError, explain_failure
from szfuse.planning.jobs import PLAN, Job
from szfuse.planning.start_up import trim_overhead
from szfuse.store.atomic import remove
from szfuse.store.text import read_json, write_json
lazy from szfuse.planning.pending import pending
lazy from szfuse.planning.project import plan_project

SCHEDULE = PLAN / "schedule.json"
NEARLY_FULL = 2**20
PLANNED = "SZFUSE_PLANNED"
"""Set for a Snakemake whose parent has written the schedule and holds the lock."""


def write_schedule(jobs: list[Job]) -> None:
    remove(PLAN)
    outputs = {job.output for job in jobs}
    entries = {}
    for job in jobs:
        # A damaged artefact may still have its seal, which Snakemake would take for a result.
        remove(Path(job.output))
        remove(job.log)
        needs = [need.output for need in job.needs if need.output in outputs]
        entries[f"{job.study}/{job.name}"] = {
            "output": job.output,
            "needs": needs,
            "large": job.large,
            "weight": job.weight,
        }
        made = job.keyed and {"key": job.key, "versions": job.keyed.versions}
        spec = job.spec and job.spec.model_dump(mode="json")
        order = {"output": job.output, "made": made, "job": spec}
        write_json(PLAN / job.study / f"{job.name}.json", order, indent=None)
    write_json(SCHEDULE, entries, indent=None)


class Schedule:
    """What the rules ask about a job, given its wildcards `study` and `job`."""

    def __init__(self, studies: str = "", planned: bool = False, cores: int = 1) -> None:
        if not planned and PLANNED not in os.environ:
            _plan_or_exit(studies.replace(",", " ").split(), cores)
        self._jobs: dict[str, dict[str, Any]] = read_json(SCHEDULE)
        self._cores = cores
        # With no input at all, Snakemake would run the rule `all` instead of doing nothing.
        self.targets = [job["output"] for job in self._jobs.values()] or [str(SCHEDULE)]

    def _job(self, wildcards: Any) -> dict[str, Any]:
        return self._jobs[f"{wildcards.study}/{wildcards.job}"]

    def needs(self, wildcards: Any) -> list[str]:
        return self._job(wildcards)["needs"]

    def priority(self, wildcards: Any) -> int:
        """The longest jobs start first, so that no core waits for one at the end."""
        return round(self._job(wildcards)["weight"])

    def threads(self, wildcards: Any) -> int:
        """One thread a job is fastest in all, and makes results the same on any number of cores."""
        return self._cores if self._job(wildcards)["large"] else 1


def failures() -> list[str]:
    """The cause and the log of each job that failed. On a full disk, a job cannot record one."""
    if shutil.disk_usage(PLAN).free < NEARLY_FULL:
        return [explain_failure(OSError(errno.ENOSPC, ""))]
    causes = sorted(PLAN.glob("*/*.failed"))
    return list(dict.fromkeys(cause.read_text(encoding="utf-8") for cause in causes))


def _plan_or_exit(studies: list[str], cores: int) -> None:
    trim_overhead()
    try:
        plans = plan_project(studies)
        write_schedule([*pending(plan, cores).jobs for plan in plans])
        for plan in plans:
            plan.memo.save()
    except (UserError, OSError) as error:
        sys.exit(explain_failure(error))
