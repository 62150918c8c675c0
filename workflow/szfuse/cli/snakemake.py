"""Running Snakemake on a written schedule, behind a progress bar."""

import os
import re
import shutil
import signal
import subprocess
import sys
from argparse import Namespace
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from szfuse.cli.progress import Watcher
from szfuse.errors import UserError
from szfuse.planning.bundle import BUNDLE
from szfuse.planning.jobs import STATE, Job
from szfuse.planning.schedule import PLANNED, failures, write_schedule

LOG = STATE / "logs" / "snakemake.log"
LAUNCH = (
    "from szfuse.planning.start_up import trim_overhead; trim_overhead(); "
    "from snakemake.cli import main; main()"
)
SLURM_REASON = re.compile(
    r"^ +message: (SLURM.*?)\s*(?:sbatch call:|Detailed failure|For further error)", re.M | re.S
)


def execute(jobs: list[Job], cores: int, arguments: Namespace) -> bool:
    """Whether every job ran. Options such as `--dag` make Snakemake succeed without that."""
    if arguments.slurm:
        _require_slurm()
    write_schedule(jobs)
    command = [sys.executable, "-c", LAUNCH, "--snakefile", str(BUNDLE / "Snakefile")]
    profile = "slurm" if arguments.slurm else "default"
    own = Path("profiles", profile)
    command += ["--workflow-profile", str(own if own.is_dir() else BUNDLE / own)]
    command += ["--local-cores" if arguments.slurm else "--cores", str(cores), *arguments.snakemake]
    LOG.parent.mkdir(parents=True, exist_ok=True)
    shown = arguments.verbose or bool(arguments.snakemake)
    with LOG.open("w") as log:
        output = None if shown else log
        process = subprocess.Popen(
            command, stdout=output, stderr=output, env=os.environ | {PLANNED: "1"}
        )
    try:
        with Watcher(jobs, hidden=shown) as watcher:
            while process.poll() is None:
                watcher.update()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.25)
            watcher.update()
    finally:
        if process.poll() is None:
            process.send_signal(signal.SIGINT)
            process.wait()
    if process.returncode:
        _explain(jobs)
    return all(Path(job.output).exists() for job in jobs)


def _require_slurm() -> None:
    if not find_spec("snakemake_executor_plugin_slurm"):
        raise UserError("--slurm needs an extra. Install szfuse again, as `szfuse[slurm]`.")
    if not shutil.which("sbatch"):
        raise UserError("There is no `sbatch` here. Use --slurm on the cluster's login node.")


def _explain(jobs: list[Job]) -> None:
    if causes := failures():
        raise UserError(*causes)
    log = LOG.read_text(errors="replace")
    if reasons := SLURM_REASON.findall(log):
        raise UserError(
            *dict.fromkeys(reasons),
            "The account, partition, memory and time are set in profiles/slurm/config.yaml. "
            f"Snakemake's log, {LOG}, names each job's own.",
        )
    killed = [job for job in jobs if job.log.exists() and not Path(job.output).exists()]
    if killed:
        raise UserError(
            f"The job {killed[0].title} was killed, most often for want of memory. Try fewer "
            f"`--cores`. Its log is {killed[0].log}, and Snakemake's is {LOG}."
        )
    tail = log.strip().splitlines()[-5:]
    raise UserError(*tail, f"Snakemake failed. Its log is {LOG}.")
