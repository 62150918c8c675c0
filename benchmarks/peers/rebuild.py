"""Bringing features up to date: szfuse against stock Snakemake with a job for each recording.

Both sides call the same steps, and stop at the wide table of features. Each side's time includes
its own start-up. The peer's first build is laid out directly, since only the rebuild is timed.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pandas as pd

from benchmarks.commands import change_one_file, make_project, run, write_study
from benchmarks.harness import Sides

SNAKEFILE = """\
(IDS,) = glob_wildcards("data/raw/s/eeg/{id}.edf")

rule all:
    input: "features.parquet"

rule recording:
    input: "data/raw/s/eeg/{id}.edf"
    output: "windows/{id}.npy", "features/{id}.parquet"
    shell: "python steps.py recording {input} {output}"

rule table:
    input: expand("features/{id}.parquet", id=sorted(IDS))
    output: "features.parquet"
    shell: "python steps.py table {output} {input}"
"""


def sides(size: str, folder: Path) -> dict[str, Sides]:
    """The row's ratio is the lower of the two."""
    from benchmarks.peers import rebuild_steps
    from benchmarks.studies import BARE, PEOPLE

    ours, theirs = folder / "ours", folder / "theirs"
    study = {
        "simulate": {"people": 500 if size == "large" else 40},
        "eeg": {"files": "eeg/{id}.edf"},
    }
    write_study(ours, "s", PEOPLE | study | {"evaluation": BARE, "models": {"band_power": {}}})
    make_project(ours)
    run(["szfuse", "run"], ours)

    shutil.copytree(ours / "data", theirs / "data")
    shutil.copy(rebuild_steps.__file__, theirs / "steps.py")
    (theirs / "Snakefile").write_text(SNAKEFILE)
    layouts = json.loads((ours / "results/s/models/band_power/model.json").read_text())["layouts"]
    (theirs / "layout.json").write_text(json.dumps(layouts["eeg"]))
    run([sys.executable, "steps.py", "everything"], theirs)
    stock = ["snakemake", "--cores", "all"]
    run([*stock, "--touch", "--forceall"], theirs)

    def rebuilt(project: Path, command: list[str], table: str, *, change: bool) -> Path:
        if change:
            change_one_file(project)
        run(command, project)
        return max(project.glob(table), key=os.path.getmtime)

    def agree(found: Path, expected: Path, peer: str) -> None:
        features = pd.read_parquet(found).drop(columns=["id", "task", "date"])
        pd.testing.assert_frame_equal(features, pd.read_parquet(expected))

    def both(command: list[str], *, change: bool) -> Sides:
        return Sides(
            lambda: rebuilt(ours, command, "results/s/stages/export/*/eeg.parquet", change=change),
            {"stock Snakemake": lambda: rebuilt(theirs, stock, "features.parquet", change=change)},
            agree,
        )

    return {
        "no_op": both(["szfuse", "run"], change=False),
        "one_file": both(["szfuse", "run", "--until", "export"], change=True),
    }
