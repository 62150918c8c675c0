"""A run that is cut short loses nothing, and the same command finishes it."""

import errno
import fcntl
import os
import re
import signal
import time

import pytest

from projects import Project
from szfuse.errors import UserError
from szfuse.store.lock import hold_lock

SNAKEMAKE = ("snakemake", "--cores", "all")


def stop_when(process, happened, how=signal.SIGKILL):
    """Signal the process group that the test started."""
    deadline = time.monotonic() + 300
    while not happened():
        assert process.poll() is None and time.monotonic() < deadline, process.communicate()[0]
        time.sleep(0.002)
    os.killpg(process.pid, how)
    return process.communicate()[0]


def windows(project):
    return list(project.results.glob("tensors/eeg_windows/sim*.json"))


def test_a_kill_during_features_keeps_what_was_done(tmp_path):
    project = Project.tiny(tmp_path / "project", people=30).with_snakefile()
    stop_when(project.start(*SNAKEMAKE), lambda: len(windows(project)) >= 3)
    done = len(windows(project))
    assert done < 30
    assert project.computed(*SNAKEMAKE)["eeg_windows"] == 30 - done
    assert project.differs_from_a_fresh_build(tmp_path / "fresh") == []


def test_a_kill_during_training_loses_at_most_an_epoch(tmp_path):
    network = {"epochs": 25, "final_epochs": 0, "validation_share": 0}
    project = Project.tiny(tmp_path / "project", models={"fusion_vit": network}).with_snakefile()

    def epochs():
        logs = project.folder.glob(".szfuse/logs/s/fusion_vit*.log")
        return [line for log in logs for line in re.findall(r": epoch \d+", log.read_text())]

    stop_when(project.start(*SNAKEMAKE), lambda: len(epochs()) >= 35)
    before = epochs()
    assert len(before) < 3 * 25
    project.call(*SNAKEMAKE)
    assert abs(len(before) + len(epochs()) - 3 * 25) <= 1
    assert project.differs_from_a_fresh_build(tmp_path / "fresh") == []


def test_ctrl_c_ends_clearly_and_a_second_run_is_refused(tmp_path):
    project = Project.tiny(tmp_path / "project").with_snakefile()
    first = project.start("szfuse", "run")
    while not (project.folder / ".szfuse/plan/schedule.json").exists():
        assert first.poll() is None
        time.sleep(0.01)
    assert "already running" in project.call(*SNAKEMAKE, fails=True)
    output = stop_when(first, lambda: windows(project), signal.SIGINT)
    assert "the same command carries on" in output and "Traceback" not in output
    assert "AUC" in project.call("szfuse", "run")


def test_a_drive_without_locks_is_named(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    with pytest.raises(UserError, match="cannot lock files"):
        hold_lock(tmp_path / "lock")
