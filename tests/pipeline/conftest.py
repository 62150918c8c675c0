import pytest

from projects import Project


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A tiny study with two models, built once by Snakemake. Tests work on copies."""
    models = {"band_power": {}, "other": {"kind": "logistic", "columns": ["*_sd"]}}
    project = Project.tiny(tmp_path_factory.mktemp("built") / "project", models=models)
    project.with_snakefile().call("snakemake", "--cores", "all")
    assert (project.results / "report.html").exists()
    return project


@pytest.fixture
def project(built, tmp_path):
    return built.copy(tmp_path / "Lab's Drive" / "my {study} é")
