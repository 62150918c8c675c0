"""DVC carries a study to a new clone, and shows what a change did."""

import hashlib
import json
import shutil

import pytest
from ruamel.yaml import YAML

from projects import TINY, Project


def cache_is_whole(project):
    files = [
        path for path in project.folder.glob(".dvc/cache/files/md5/*/*") if path.suffix != ".dir"
    ]
    return files and all(
        hashlib.md5(p.read_bytes()).hexdigest() == p.parent.name + p.name for p in files
    )


def share_and_change(project, study, tmp_path):
    """Push, clone, pull, change a setting and compare."""
    project.call("dvc", "repro")
    assert project.computed("dvc", "repro") == {}
    project.call("dvc", "remote", "add", "--default", "store", tmp_path / "remote")
    project.call("dvc", "push")
    project.call("git", "add", "-A")
    project.call("git", "commit", "-qm", "Results")

    project.call("git", "clone", "-q", "--config", "core.autocrlf=true", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.call("dvc", "config", "--local", "cache.type", "hardlink")
    clone.call("dvc", "pull")
    for folder in (f"data/raw/{study}", f"results/{study}/models"):
        for file in (project.folder / folder).rglob("*.*"):
            assert (
                clone.folder / file.relative_to(project.folder)
            ).read_bytes() == file.read_bytes()
    assert clone.computed("dvc", "repro") == {}
    assert clone.computed("snakemake", "--cores", "all") == {}

    params = YAML(typ="safe").load(clone.folder / "params.yaml")
    params["studies"][study]["models"]["band_power"] = {"c": 0.001}
    clone.write_params(params)
    assert clone.computed("dvc", "repro") == {"band_power": 1, "summarise": 1, "report": 1}
    changes = json.loads(clone.call("dvc", "metrics", "diff", "--json"))
    assert changes[f"results/{study}/metrics.json"]["band_power.brier"]["diff"] != 0
    clone.call("dvc", "plots", "diff")
    page = (clone.folder / "dvc_plots/index.html").read_text()
    assert '"rev": "HEAD"' in page and '"rev": "workspace"' in page and "true_positive_rate" in page
    assert cache_is_whole(clone)
    return clone


def test_a_project_made_by_init(tmp_path):
    source = Project.tiny(tmp_path / "source")
    project = Project(tmp_path / "project")
    project.folder.mkdir()
    project.call("szfuse", "init", source.raw)
    project.write_params({"run": ["s"], "studies": {"s": TINY}})
    clone = share_and_change(project, "s", tmp_path)

    before = (clone.results / "metrics.json").read_text()
    clone.call("dvc", "exp", "run", "-S", "studies.s.models.band_power.c=1e-05")
    assert (clone.results / "metrics.json").read_text() != before


def test_dvc_reads_every_stage_in_the_checkout(tmp_path):
    project = Project.checkout(tmp_path)
    stages = project.call("dvc", "stage", "list", "--all", "--fail", "--name-only").split()
    assert {"simulate@demo", "study@demo", "study@demo_relapse"} <= set(stages)


@pytest.mark.slow
def test_a_fetched_study_in_a_checkout(tmp_path, real_data):
    project = Project.checkout(tmp_path / "project")
    shutil.rmtree(project.folder / "results/msu")
    project.call("szfuse", "fetch", "msu", "--from", real_data / "msu")
    params = YAML(typ="safe").load(project.folder / "params.yaml")
    params["run"] = ["msu"]
    params["studies"]["msu"] |= {"models": TINY["models"], "evaluation": TINY["evaluation"]}
    project.write_params(params)
    clone = share_and_change(project, "msu", tmp_path)
    assert (
        clone.computed("dvc", "exp", "run", "-S", "++studies.msu.evaluation.repeats=2")[
            "band_power"
        ]
        == 1
    )
