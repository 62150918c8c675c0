"""A mistake gets a message with its cause and remedy, before any work, and loses nothing."""

import shutil

import pytest

MISTAKES = {
    "a misspelt key": (lambda s: s["evaluation"].update(fold=3), "unknown key 'fold'. Did you mean 'folds'?"),
    "a misspelt model": (lambda s: s["models"].update(rieman={}), "Did you mean 'riemann'?"),
    "a model without its input": (lambda s: s["models"].update(acoustic={}), "speech"),
    "a missing file": (lambda s: s["participants"].update(file="participant.tsv"), "Did you mean 'participants.tsv'? Put it there"),
    "a pattern that matches nothing": (lambda s: s["eeg"].update(files="edf/{id}.edf"), "matches no file. The closest file is 'eeg/sim"),
    "an unknown class": (lambda s: s["target"].update(positive="schizofrenia"), "Did you mean 'schizophrenia'? Set it as `target.positive`"),
    "too few people": (lambda s: s["evaluation"].update(folds=5), "lower `evaluation.folds` to 4"),
    "the label as a covariate": (lambda s: s.update(covariates=["group"]), "give the label away"),
}  # fmt: skip


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_is_named_and_nothing_is_touched(project, built, mistake):
    change, message = MISTAKES[mistake]
    project.edit(change)
    before = project.artefacts()
    assert message in project.call("snakemake", "--cores", "all", fails=True)
    assert message in project.call("szfuse", "run", fails=True)
    assert project.artefacts() == before
    assert project.published() == built.published()


@pytest.mark.parametrize("command", [("snakemake", "--cores", "all"), ("szfuse", "run")])
def test_a_failed_job_names_its_cause_and_its_log(project, built, command):
    shutil.copy(project.raw / "eeg/sim0001.edf", project.raw / "eeg/sim0002.edf")
    output = project.call(*command, fails=True)
    assert "hold the same recording under different ids" in output
    assert "The job's log is .szfuse/logs/s/cohort-" in output
    assert project.published() == built.published()


def test_git_stages_no_participants_data(project):
    project.call("git", "init", "-q")
    project.call("git", "add", "-A")
    staged = project.call("git", "ls-files").splitlines()
    assert "results/s/metrics.json" in staged and "results/s/plots/roc.csv" in staged
    for name in staged:
        assert not name.endswith((".edf", ".tsv", ".parquet", ".npy", ".html")), name
        assert "sim000" not in name + (project.folder / name).read_text(), name
    assert "sim000" not in (project.results / "report.html").read_text()
