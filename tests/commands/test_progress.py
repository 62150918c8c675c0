"""The progress line of `szfuse run`, where there is no terminal."""

from pathlib import Path

from szfuse.cli import progress
from szfuse.planning.jobs import Job


def test_time_left_waits_for_enough_work_to_judge_by(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    clock = iter([0, 20, 100])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    jobs = [Job("s", "recordings", f"eeg{weight}", weight=weight) for weight in (1, 24, 75)]
    with progress.Watcher(jobs, hidden=False) as watcher:
        for job in jobs[:2]:
            Path(job.output).parent.mkdir(parents=True, exist_ok=True)
            Path(job.output).touch()
            watcher.update()
    lines = [line.strip() for line in capsys.readouterr().err.splitlines()]
    assert lines == ["1 of 3 jobs done.", "2 of 3 jobs done, about 300 s left."]
