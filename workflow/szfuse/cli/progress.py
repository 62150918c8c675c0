"""Progress with time remaining, read from the jobs' outputs and logs."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column

from szfuse.planning.jobs import Job

PLAIN_SECONDS = 15


class Watcher:
    """A bar on a terminal; elsewhere, a line now and then."""

    def __init__(self, jobs: list[Job], *, hidden: bool) -> None:
        self._waiting, self._count = list(jobs), len(jobs)
        self._total = sum(job.weight for job in jobs)
        self._start = self._said = time.monotonic()
        console = Console(stderr=True)
        self._plain = not hidden and not console.is_terminal
        doing = TextColumn(
            "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
        )
        self._bar = Progress(
            BarColumn(20),
            TaskProgressColumn(),
            TimeRemainingColumn(),
            doing,
            console=console,
            transient=True,
            expand=True,
            auto_refresh=False,
            speed_estimate_period=float("inf"),
            disable=hidden or self._plain,
        )
        self._task = self._bar.add_task("starting", total=self._total)

    def __enter__(self) -> Self:
        self._bar.start()
        self._bar.update(self._task, advance=1e-9)
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def update(self) -> None:
        self._waiting = [job for job in self._waiting if not Path(job.output).exists()]
        done = self._total - sum(job.weight for job in self._waiting)
        running = [job for job in self._waiting if job.log.exists()]
        doing = "; ".join(_activity(job) for job in running[:3])
        self._bar.update(self._task, completed=done, description=doing, refresh=True)
        now = time.monotonic()
        if self._plain and done and now - self._said > PLAIN_SECONDS:
            self._said = now
            left = (now - self._start) * (self._total - done) / done
            finished = self._count - len(self._waiting)
            self._bar.console.out(
                f"{finished} of {self._count} jobs done, about {left:.0f} s left. {doing}"
            )


def _activity(job: Job) -> str:
    """A network's latest epoch, or else the job's title."""
    lines = job.log.read_text(errors="replace").splitlines() if job.rule == "train" else []
    if lines and "epoch" in lines[-1]:
        return lines[-1].split(" ", 2)[-1]
    return f"{job.study} {job.title}"
