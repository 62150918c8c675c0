"""An installed szfuse carries its workflow, and needs no checkout."""

import os
import shutil
import sys
import sysconfig
import tarfile
import venv
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from projects import TINY, Project

PRIVATE = ("data/raw/mine/p01.edf", "results/mine/predictions.parquet", "scores.csv", "notes.csv")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout's tracked files, in a repository where someone has also worked on a study."""
    copy = Project.checkout(tmp_path_factory.mktemp("repository"))
    copy.call("git", "add", "-A")
    copy.call("git", "commit", "-qm", "Copy")
    for name in PRIVATE:
        (copy.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (copy.folder / name).write_text("private")
    return copy


@pytest.fixture(scope="module")
def sdist(repository):
    repository.call(sys.executable, "-m", "hatchling", "build", "-t", "sdist")
    return next(repository.folder.glob("dist/*.tar.gz"))


@pytest.fixture(scope="module")
def wheel(sdist, tmp_path_factory):
    """Built from the sdist, which must therefore be complete."""
    unpacked = Project(tmp_path_factory.mktemp("sdist"))
    unpacked.call("tar", "-xf", sdist, "--strip-components", "1")
    unpacked.call(sys.executable, "-m", "hatchling", "build", "-t", "wheel")
    return next(unpacked.folder.glob("dist/*.whl"))


def test_the_sdist_holds_no_data_or_results(sdist):
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert not names & set(PRIVATE)
    kept = {name for name in names if name.startswith(("data/", "results/"))}
    assert kept == {"data/.gitignore", "results/.gitignore"}


def test_the_wheel_holds_the_package_and_the_workflow(wheel, repository):
    def tracked(*paths):
        return repository.call("git", "ls-files", *paths).splitlines()

    package = {name.removeprefix("workflow/") for name in tracked("workflow/szfuse")}
    bundle = tracked("Snakefile", "workflow/rules", "scripts", "profiles")
    assert "szfuse/cli/templates/dvc_yaml" in package
    with zipfile.ZipFile(wheel) as archive:
        assert package | {f"szfuse/bundle/{name}" for name in bundle} <= set(archive.namelist())


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_study_from_start_to_scores(source, wheel, repository, tmp_path):
    home = tmp_path / "my tools"
    venv.create(home, symlinks=True)
    packages = next(home.glob("lib/*/site-packages"))
    # This lends the dependencies. That folder's own .pth files, with the checkout's, stay unread.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    tools = [home / "bin", Path(shutil.which("git")).parent, "/usr/bin", "/bin"]
    alone = ("env", "-u", "PYTHONPATH", f"PATH={os.pathsep.join(map(str, tools))}")
    project = Project(tmp_path / "project")
    project.folder.mkdir()

    def call(*command):
        return project.call(*alone, *command)

    # An editable install leaves a folder szfuse/ among them, which holds no code.
    origin = "import importlib.util as u; print(getattr(u.find_spec('szfuse'), 'origin', None))"
    assert call("python", "-c", origin) == "None\n"
    package = wheel if source == "wheel" else f"git+{repository.folder.as_uri()}"
    options = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    call("python", "-m", "pip", "install", *options, package)
    bundle = call("python", "-c", "from szfuse.planning.bundle import BUNDLE; print(BUNDLE)")
    assert Path(bundle.strip()) == packages / "szfuse/bundle"

    raw = Project.tiny(tmp_path / "source").raw
    call("szfuse", "init", raw)
    project.write_params({"run": ["s"], "studies": {"s": TINY}})
    assert "Cohort: 8 of 8 people" in call("szfuse", "check")
    assert "AUC" in call("szfuse", "run")
    assert "up to date" in call("python", "-m", "dvc", "repro")
    (project.results / "report.html").unlink()
    call("python", "-m", "snakemake", "--cores", "1")
    assert (project.results / "report.html").exists()
    call("szfuse", "predict", "results/s/models/band_power", raw)
    assert pd.read_csv(project.folder / "scores.csv")["probability"].between(0, 1).sum() == 8
