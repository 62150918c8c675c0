"""A shorter start and end for a process that imports large libraries."""

import atexit
import gc
import sys


def trim_overhead() -> None:
    # The collector would scan the libraries' objects as they load, and again at exit: about 1 s.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # torch loads Triton if it can, for compiling, which szfuse never does. At exit, Triton would
    # list its frozen objects as leaks. None makes it look absent.
    sys.modules.setdefault("triton", None)  # type: ignore[arg-type]
