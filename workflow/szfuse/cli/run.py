"""`szfuse run`: plan, hand the pending jobs to Snakemake, and sum up."""

import os
from argparse import Namespace
from pathlib import Path

from szfuse.errors import UserError
from szfuse.planning.pending import pending
from szfuse.planning.project import plan_project
from szfuse.planning.prune import prune
from szfuse.planning.publish import SET_ASIDE
from szfuse.planning.study_plan import StudyPlan
from szfuse.store.text import read_json
lazy from szfuse.cli.snakemake import execute


def main(arguments: Namespace) -> None:
    cores = _cores(arguments.cores)
    plans = plan_project(arguments.studies)
    work = {plan.name: pending(plan, cores) for plan in plans}
    for plan in plans:
        plan.memo.save()
    if arguments.dry_run or {"-n", "--dry-run"} & set(arguments.snakemake):
        for name, left in work.items():
            print(f"{name}: {'would build' if left.jobs else 'up to date'}")
            for what, why in left.reasons.items():
                print(f"  {what}: {why}")
        return
    jobs = [*left.jobs for left in work.values()]
    if jobs and not execute(jobs, cores, arguments):
        return
    for plan in plans:
        if arguments.prune:
            prune(plan)
        _sum_up(plan, built=bool(work[plan.name].jobs))


def _cores(text: str) -> int:
    if text == "all":
        affinity = getattr(os, "sched_getaffinity", None)
        return len(affinity(0)) if affinity else os.cpu_count() or 1
    if not text.isdecimal() or int(text) < 1:
        raise UserError(f"--cores takes a number from 1, or `all`, not '{text}'.")
    return int(text)


def _sum_up(plan: StudyPlan, *, built: bool) -> None:
    metrics = read_json(plan.results / "metrics.json")
    simulated = " (simulated data)" if plan.study.simulate else ""
    print(f"{plan.name}{simulated}: {'built' if built else 'up to date'}")
    width = max(map(len, metrics))
    for model, scores in metrics.items():
        shown = {name: "n/a" if value is None else f"{value:.2f}" for name, value in scores.items()}
        print(
            f"  {model:{width}}  AUC {shown['auc']} ({shown['auc_low']} to {shown['auc_high']})"
            f"  balanced accuracy {shown['balanced_accuracy']}"
        )
    for job in plan.jobs:
        for exhibit in (
            read_json(Path(job.folder, "exhibits.json")) if job.rule == "analyse" else ()
        ):
            if exhibit.get("warning"):
                print(f"  Caution: {exhibit['caption']}")
    if (aside := plan.results / SET_ASIDE).is_dir():
        print(f"  Files that this run did not make were moved from among the results to {aside}.")
    print(f"  Report: {plan.results / 'report.html'}")
