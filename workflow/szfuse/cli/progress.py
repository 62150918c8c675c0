"""Progress with time remaining, read from the jobs' outputs and logs."""

from pathlib import Path
from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
from rich.table import Column

from szfuse.planning.jobs import Job

PLAIN_SECONDS = 15
LEAST_SHARE = 0.03
"""Until this share of the work is done, an estimate would rest on a few short jobs."""


class Watcher:
    """A bar on a terminal; elsewhere, a line now and then."""

    def __init__(self, jobs: list[Job], *, hidden: bool) -> None:
        self._waiting, self._count = list(jobs), len(jobs)
        self._total = sum(job.weight for job in jobs)
        self._start = self._said = monotonic()
        console = Console(stderr=True)
        self._plain = not hidden and not console.is_terminal
        doing = TextColumn(
            "{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1)
        )
        self._bar = Progress(
            BarColumn(20),
            TaskProgressColumn(),
            doing,
            console=console,
            transient=True,
            expand=True,
            auto_refresh=False,
            disable=hidden or self._plain,
        )
        self._task = self._bar.add_task("starting", total=self._total)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def update(self) -> None:
        self._waiting = [job for job in self._waiting if not Path(job.output).exists()]
        done = self._total - sum(job.weight for job in self._waiting)
        running = [job for job in self._waiting if job.log.exists()]
        doing = "; ".join(_activity(job) for job in running[:3])
        now = monotonic()
        status = f"{self._count - len(self._waiting)} of {self._count} jobs done"
        if done >= LEAST_SHARE * self._total:
            status += f", about {(now - self._start) * (self._total - done) / done:.0f} s left"
        status += f". {doing}"
        self._bar.update(self._task, completed=done, description=status, refresh=True)
        if self._plain and now - self._said > PLAIN_SECONDS:
            self._said = now
            self._bar.console.out(status)


def _activity(job: Job) -> str:
    """A network's latest epoch, or else the job's title."""
    lines = job.log.read_text(errors="replace").splitlines() if job.rule == "train" else []
    if lines and "epoch" in lines[-1]:
        return lines[-1].split(" ", 2)[-1]
    return f"{job.study} {job.title}"
