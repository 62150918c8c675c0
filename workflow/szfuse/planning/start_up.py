"""A shorter start and end for a process that imports large libraries."""

import atexit
import gc


def collect_rarely() -> None:
    """The collector would scan the libraries' objects as they load, and again at exit: about 1 s."""
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
