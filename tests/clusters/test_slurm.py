"""The shipped Slurm profile, on a real Slurm of one node."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from projects import CHECKOUT, Project

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        os.geteuid() or not all(map(shutil.which, ("slurmctld", "munged", "ip"))),
        reason="needs root, and Debian's slurm-wlm, munge and iproute2",
    ),
    pytest.mark.skipif(
        not find_spec("snakemake_executor_plugin_slurm"), reason="needs the `slurm` extra"
    ),
]

WITH_SLURM = Path(__file__).with_name("with_slurm.sh")
SZFUSE = ("szfuse", "run", "--slurm")
SNAKEMAKE = ("snakemake", "--workflow-profile", "profiles/slurm")
IMPATIENT = {"slurm-init-seconds-before-status-checks": 3, "seconds-between-status-checks": 3}
NETWORK = {"epochs": 1, "final_epochs": 0, "validation_share": 0}


def on_slurm(project, command, fails=False, **changes):
    """The output, and for each rule its jobs' state, cores, memory and time, as Slurm saw them."""
    profile = YAML(typ="safe").load(CHECKOUT / "profiles/slurm/config.yaml")
    (project.folder / "profiles/slurm").mkdir(parents=True, exist_ok=True)
    YAML().dump(profile | IMPATIENT | changes, project.folder / "profiles/slurm/config.yaml")
    output = project.call("env", "JOBS=jobs.txt", "sh", WITH_SLURM, *command, fails=fails)
    jobs = {}
    for line in (project.folder / "jobs.txt").read_text().splitlines():
        comment, _, facts = line.partition("|")
        jobs.setdefault(comment.split("_")[1], set()).add(facts)
    return output, jobs


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    project = tiny(tmp_path_factory.mktemp("local") / "project")
    project.call("szfuse", "run", "--cores", "1")
    return project


def tiny(folder):
    return Project.tiny(folder, models={"band_power": {}, "cnn": NETWORK}).with_snakefile()


@pytest.mark.parametrize("command", [SZFUSE, SNAKEMAKE], ids=lambda command: command[0])
def test_a_cluster_gives_the_local_results(command, local, tmp_path):
    project = tiny(tmp_path / "Lab's Drive" / "my study")
    _, jobs = on_slurm(project, command)
    ours, theirs = project.published(), local.published()
    assert "models/cnn/artefact.json" in theirs
    assert [name for name in ours | theirs if ours.get(name) != theirs.get(name)] == []
    assert jobs["cohort"] == {"COMPLETED|1|4000M|1:00:00"}
    assert jobs["recordings"] == jobs["fit"] == {"COMPLETED|1|4000M|4:00:00"}
    assert jobs["train"] == {"COMPLETED|1|8000M|12:00:00"}
    assert on_slurm(project, command)[1] == {}


def test_a_refused_job_shows_slurms_reason(local, tmp_path):
    project = local.copy(tmp_path / "project")
    project.edit(lambda study: study["models"].update(band_power={"c": 0.001}))
    greedy = {"set-resources": {"fit": {"mem_mb": 10**6}}}
    output, _ = on_slurm(project, SZFUSE, fails=True, **greedy)
    assert "Memory specification can not be satisfied" in output


def test_a_paper_preset_asks_for_the_profiles_threads(local, tmp_path):
    project = local.copy(tmp_path / "project")
    project.edit(lambda study: study["models"].update(cnn={"preset": "paper"}))
    # Slurm accepts only a job that fits, and the refusal shows the request without any training.
    output, _ = on_slurm(project, SNAKEMAKE, fails=True, **{"max-threads": 9})
    assert "--cpus-per-task=9" in output
