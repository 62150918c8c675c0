"""A cold run, a no-op and one changed file, for each study."""

import shutil
from pathlib import Path
from typing import Any

from benchmarks.commands import (
    INTERFACES,
    change_one_file,
    cpu_by_job,
    forget,
    largest_job_megabytes,
    make_project,
    run,
)
from benchmarks.studies import THROUGH_EVERY_INTERFACE, THROUGH_SZFUSE

STUDIES = THROUGH_EVERY_INTERFACE | THROUGH_SZFUSE


def time_study(name: str, folder: Path) -> dict[str, Any]:
    """A large study is built once, and its no-op is timed through every interface."""
    STUDIES[name](folder)
    make_project(folder)
    times: dict[str, Any] = {}
    for interface, command in INTERFACES.items():
        fully = name in THROUGH_EVERY_INTERFACE
        times[interface] = found = {}
        if fully or interface == "szfuse":
            forget(folder)
            found["cold"] = run(command, folder)
            times.setdefault("cpu_by_job", cpu_by_job(folder))
            times.setdefault("largest_job_megabytes", largest_job_megabytes(folder))
            files = [*folder.glob("results/*/tensors/*/*"), *folder.glob("results/*/features/*/*")]
            times["cache_megabytes"] = round(sum(file.stat().st_size for file in files) / 2**20)
        elif interface == "dvc":
            found["first"] = run(command, folder)
        found["no_op"] = run(command, folder)
        if fully:
            change_one_file(folder)
            found["one_file"] = run(command, folder)
    if name == "msu_auto":
        times |= _other_commands(folder)
    return times


def _other_commands(folder: Path) -> dict[str, Any]:
    """`predict` for one person, then `check` and a run on one core, both from nothing."""
    raw, new = folder / "data/raw/msu", folder / "new"
    (new / "eeg").mkdir(parents=True)
    shutil.copy(min(raw.glob("eeg/*")), new / "eeg/new.edf")
    (new / "participants.tsv").write_text("participant_id\nnew\n")
    times = {"help": run(["szfuse", "--help"], folder)}
    times["predict"] = run(["szfuse", "predict", "results/msu/models/auto", "new"], folder)
    for name, words in {"check": ["check"], "one_core": ["run", "--cores", "1"]}.items():
        forget(folder)
        times[name] = run(["szfuse", *words], folder)
    return times
