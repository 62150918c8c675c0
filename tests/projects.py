"""Projects on disk, driven through the real commands. Nothing here imports the planner."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from inprocess import EEG, PEOPLE
from szfuse.config.study import Simulation
from szfuse.datasets.simulate import simulate

CHECKOUT = Path(__file__).parents[1]
QUIET = {"folds": 2, "controls": False, "explain": False}
TINY = PEOPLE | EEG | {"evaluation": QUIET, "models": {"band_power": {}}}
GIT = {f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


@dataclass
class Project:
    folder: Path
    environment: dict = field(default_factory=dict)

    @classmethod
    def tiny(cls, folder, people=8, **changes):
        """A study `s` of simulated EEG, in a folder with only params.yaml and data/raw/."""
        project = cls(folder)
        project.raw.mkdir(parents=True)
        simulate(project.raw, Simulation(people=people, seconds=12), eeg=True)
        project.write_params(
            {"run": ["s"], "studies": {"s": json.loads(json.dumps(TINY | changes))}}
        )
        return project

    @classmethod
    def checkout(cls, folder):
        """The checkout's tracked files as they are now, in a new repository."""
        for name in cls(CHECKOUT).call("git", "ls-files").splitlines():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)
        project = cls(folder)
        project.call("git", "init", "-q")
        return project

    @property
    def raw(self):
        return self.folder / "data/raw/s"

    @property
    def results(self):
        return self.folder / "results/s"

    def write_params(self, params):
        YAML().dump(params, self.folder / "params.yaml")

    def edit(self, change):
        """`change` is given the study `s`, to alter in place."""
        params = YAML(typ="safe").load(self.folder / "params.yaml")
        change(params["studies"]["s"])
        self.write_params(params)

    def edit_people(self, change):
        path = self.raw / "participants.tsv"
        change(pd.read_csv(path, sep="\t", dtype=str)).to_csv(path, sep="\t", index=False)

    def with_snakefile(self):
        shutil.copy(CHECKOUT / "workflow/szfuse/cli/templates/Snakefile", self.folder)
        shutil.copytree(CHECKOUT / "profiles/default", self.folder / "profiles/default")
        return self

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder, dict(self.environment))

    def start(self, *command):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | GIT | {"PATH": path, "DVC_NO_ANALYTICS": "1"} | self.environment
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=environment,
            text=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def call(self, *command, fails=False):
        process = self.start(*command)
        output = process.communicate(timeout=1800)[0]
        assert bool(process.returncode) == fails, output
        assert "Traceback" not in output, output
        return output

    def artefacts(self):
        """Each artefact's seal, with what shows whether it was written again."""
        patterns = (
            "features/*/*.json",
            "tensors/*/*.json",
            "checkpoints/*/*/artefact.json",
            "stages/*/*/artefact.json",
        )
        seals = (seal for pattern in patterns for seal in self.folder.glob(f"results/*/{pattern}"))
        return {
            seal.relative_to(self.folder): (seal.stat().st_ino, seal.stat().st_mtime_ns)
            for seal in seals
        }

    def computed(self, *command):
        """Run a command, and count the artefacts that it wrote: by step, by model or by stage."""
        before = self.artefacts()
        self.call(*(command or ("snakemake", "--cores", "all")))
        names = [
            seal.parts[3 + (seal.parts[2] == "checkpoints")].split(".")[0]
            for seal, stamp in self.artefacts().items()
            if before.get(seal) != stamp
        ]
        return {name: names.count(name) for name in names}

    def published(self):
        """The content of every result under a fixed name."""
        patterns = ("*.*", "tables/*", "plots/*", "features/*.parquet", "models/**/*.*")
        files = (file for pattern in patterns for file in self.results.glob(pattern))
        return {file.relative_to(self.results).as_posix(): file.read_bytes() for file in files}

    def differs_from_a_fresh_build(self, scratch):
        fresh = Project(scratch, self.environment)
        shutil.copytree(self.folder / "data/raw", scratch / "data/raw")
        shutil.copy(self.folder / "params.yaml", scratch)
        fresh.call("szfuse", "run")
        ours, theirs = self.published(), fresh.published()
        assert "metrics.json" in theirs
        return sorted(name for name in ours | theirs if ours.get(name) != theirs.get(name))


def own_code(project):
    """Make the project run on a copy of the code, and give that copy's package."""
    code = project.folder / "code"
    for name in ("workflow", "scripts", "profiles"):
        shutil.copytree(CHECKOUT / name, code / name)
    for name in ("Snakefile", "data/.gitignore", "results/.gitignore"):
        (code / name).parent.mkdir(exist_ok=True)
        shutil.copy(CHECKOUT / name, code / name)
    project.environment["PYTHONPATH"] = str(code / "workflow")
    return code / "workflow/szfuse"
