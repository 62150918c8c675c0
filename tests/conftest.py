import os
import signal
from pathlib import Path

import pytest

# Tests run in parallel processes, and compare results exactly.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# A shell's background jobs ignore Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the long checks")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        for item in items:
            if item.get_closest_marker("slow"):
                item.add_marker(pytest.mark.skip(reason="a long check: add --slow"))


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("SZFUSE_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("real data is needed: set SZFUSE_TEST_DATA (see CONTRIBUTING.md)")
    return Path(folder)
