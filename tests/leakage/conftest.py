import pytest


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Simulated raw folders and their artefacts, shared by all models."""
    return tmp_path_factory.mktemp("leakage")
