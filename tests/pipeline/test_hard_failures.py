"""A full disk ends clearly and loses nothing, and the raw folder is never written to."""

import os
import subprocess
from contextlib import contextmanager, suppress

import numpy as np
import pytest
from safetensors import SafetensorError
from safetensors.numpy import save_file

from szfuse.planning.worker import cause_of

pytestmark = pytest.mark.slow


@pytest.fixture(params=["szfuse run", "snakemake"])
def command(request):
    return (*request.param.split(), "--cores", "1")


@contextmanager
def mounted(folder, *options):
    if os.geteuid() or subprocess.run(["mount", *options, folder]).returncode:
        pytest.skip("needs root, and the right to mount")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(path, leaving):
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while True:
            file.write(bytes(2**16))
    os.truncate(path, path.stat().st_size - leaving)


def test_a_full_disk(command, built, tmp_path):
    """The disk gains room in steps, so that it fills in planning, in Snakemake and in jobs."""
    disk = tmp_path / "disk"
    disk.mkdir()
    with mounted(disk, "-t", "tmpfs", "-o", "size=32m", "tmpfs"):
        project = built.copy(disk / "project")
        project.edit(lambda study: study["eeg"].update(band=[1, 30]))
        for room in (0, 16, 48, 96, 400):
            kept = project.artefacts()
            fill(disk / "filler", leaving=room * 1024)
            assert "The disk is full" in project.call(*command, fails=True)
            assert kept.items() <= project.artefacts().items()
            assert project.published() == built.published()
        kept = project.artefacts()
        assert len(kept) > len(built.artefacts())
        (disk / "filler").unlink()
        project.call(*command)
        assert kept.items() <= project.artefacts().items()
        assert project.differs_from_a_fresh_build(tmp_path / "fresh") == []


@pytest.mark.parametrize("save", [np.save, lambda path, array: save_file({"a": array}, path)])
def test_one_large_file_that_does_not_fit(save, tmp_path):
    """Its draft is deleted, so the disk no longer looks full."""
    disk = mounted(tmp_path, "-t", "tmpfs", "-o", "size=2m", "tmpfs")
    with disk, pytest.raises((OSError, SafetensorError)) as failure:
        save(tmp_path / "large.npy", np.ones(10**6))
    assert "The disk is full" in cause_of(failure.value)


def test_a_read_only_raw_folder(command, built, project):
    project.call("rm", "-r", "results", ".szfuse")
    raw = project.folder / "data/raw"
    with mounted(raw, "--bind", "-o", "ro", raw):
        assert not os.access(project.raw, os.W_OK)
        project.call(*command)
    assert project.published() == built.published()


def test_a_read_only_results_folder(command, built, project):
    (project.results / "report.html").unlink()
    with mounted(project.results, "--bind", "-o", "ro", project.results):
        output = project.call(*command, fails=True)
    assert "Read-only file system. Mend that and run the same command" in output
    project.call(*command)
    assert project.published() == built.published()
