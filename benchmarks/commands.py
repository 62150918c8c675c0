"""Timing the commands that users type, in a project on disk."""

import os
import re
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from ruamel.yaml import YAML

from szfuse.cli.init import FILES

INTERFACES = {
    "szfuse": ["szfuse", "run"],
    "snakemake": ["snakemake", "--cores", "all"],
    "dvc": ["dvc", "repro"],
}


def run(command: list[str], folder: Path) -> float:
    """Wall seconds."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "1"}
    with (folder / "bench.log").open("w") as log:
        start = time.perf_counter()
        status = subprocess.call(command, cwd=folder, env=environment, stdout=log, stderr=log)
    if status:
        raise RuntimeError((folder / "bench.log").read_text())
    return round(time.perf_counter() - start, 2)


def write_study(folder: Path, name: str, study: dict) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    YAML().dump({"run": [name], "studies": {name: study}}, folder / "params.yaml")


def make_project(folder: Path) -> None:
    """Add what Snakemake and DVC need to a folder with params.yaml and data/raw/."""
    for target, template in FILES.items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(template, folder / target)
    for command in (["szfuse", "simulate"], ["git", "init"], ["dvc", "init"]):
        run(command, folder)
    run(["dvc", "config", "core.check_update", "false"], folder)


def forget(folder: Path) -> None:
    """Leave nothing that would speed up the next run."""
    for name in ("results", ".szfuse", ".snakemake", ".dvc/cache", ".dvc/tmp"):
        shutil.rmtree(folder / name, ignore_errors=True)
    (folder / "dvc.lock").unlink(missing_ok=True)


def change_one_file(folder: Path) -> None:
    """Alter the first recording's last sample, or else the last digit in the largest table."""
    files = sorted(folder.glob("data/raw/*/**/*.*"))
    recordings = [file for file in files if file.suffix in (".edf", ".wav")]
    tables = [file for file in files if file.suffix == ".csv"]
    file = recordings[0] if recordings else max(tables, key=lambda table: table.stat().st_size)
    content = bytearray(file.read_bytes())
    place = -2 if recordings else max(content.rfind(digit) for digit in b"0123456789")
    content[place] = (content[place] + 1) % 256 if recordings else 48 + (content[place] - 47) % 10
    file.write_bytes(content)


def largest_job_megabytes(folder: Path) -> int:
    logs = "".join(log.read_text() for log in folder.glob(".szfuse/logs/*/*.log"))
    return max(map(int, re.findall(r"of CPU and (\d+) MB", logs)))


def cpu_by_job(folder: Path) -> dict[str, float]:
    """CPU seconds from the jobs' logs, summed over a job's parts; and each step's share of its jobs."""
    seconds: Counter[str] = Counter()
    for log in folder.glob(".szfuse/logs/*/*.log"):
        for figure in re.findall(r"finished with ([\d.]+) s", log.read_text()):
            seconds[re.sub(r"\d*(-[0-9a-f]{16})?$", "", log.stem)] += float(figure)
        for step, figure in re.findall(r"(step \w+) took ([\d.]+) s", log.read_text()):
            seconds[step] += float(figure)
    return {job: round(total, 1) for job, total in seconds.most_common()}
