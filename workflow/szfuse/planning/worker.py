"""What every script does around its job: read the order, seal the result, explain a failure."""

import errno
import logging
import os
import platform
import re
import resource
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from szfuse.config.base import Settings
from szfuse.errors import UserError, explain_failure
from szfuse.planning.start_up import trim_overhead
from szfuse.store.lock import hold_lock
from szfuse.store.memo import Memo
from szfuse.store.seals import sealed_folder
from szfuse.store.text import read_json

LOG = logging.getLogger("szfuse")
DISK_FULL = re.compile(r"\d+ requested and \d+ written|I/O error: (No space|Dis[ck] quota)")
"""How NumPy and safetensors say it. Neither gives an error number."""
GPU_FULL = re.compile(r"CUDA (error: )?out of memory|CU(BLAS|DNN)_STATUS_ALLOC_FAILED")


def work(kind: type[Settings], function: Callable[..., None]) -> None:
    """Run the order named on the command line. A keyed job's function also gets a folder to fill."""
    trim_overhead()
    path = Path(sys.argv[1])
    log = path.parents[2] / "logs" / path.parent.name / f"{path.stem}.log"
    logging.basicConfig(format="%(asctime)s %(message)s")
    LOG.setLevel(logging.INFO)
    try:
        # A job that outlived a killed Snakemake may still be at this work.
        hold_lock(log.with_suffix(".lock"), wait=True)
        _carry_out(read_json(path), kind, function)
        usage = resource.getrusage(resource.RUSAGE_SELF)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        LOG.info(
            "finished with %.1f s of CPU and %.0f MB", usage.ru_utime + usage.ru_stime, megabytes
        )
        return
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception as error:
        cause = cause_of(error)
    with suppress(OSError):
        path.with_suffix(".failed").write_text(
            f"{cause}\n(The job's log is {log}.)", encoding="utf-8"
        )
    sys.exit(cause)


def cause_of(error: Exception) -> str:
    if DISK_FULL.search(str(error)):
        error = OSError(errno.ENOSPC, "")
    if isinstance(error, UserError | OSError):
        return explain_failure(error)
    if isinstance(error, MemoryError):
        return "The job ran out of memory. Use fewer `--cores`, or a smaller model."
    if GPU_FULL.search(str(error)):
        return (
            "The GPU ran out of memory. Lower the model's `batch_size`, use fewer `--cores`, "
            "or set CUDA_VISIBLE_DEVICES= to work without it."
        )
    traceback.print_exception(error)
    return f"A fault in szfuse itself: {type(error).__name__}. Please report it."


def _carry_out(order: dict[str, Any], kind: type[Settings], function: Callable[..., None]) -> None:
    job, output = kind.model_validate(order["job"]), Path(order["output"])
    if not order["made"]:
        function(job)
    elif not Memo().is_whole(output):
        made = order["made"] | {"threads": int(os.environ.get("OMP_NUM_THREADS", 1))}
        with sealed_folder(output.parent, made=made) as folder:
            function(job, folder)
            made["hardware"] = _hardware()


def _hardware() -> str:
    torch = sys.modules.get("torch")
    gpu = f", {torch.cuda.get_device_name()}" if torch and torch.cuda.is_initialized() else ""
    return f"{platform.system()} {platform.machine()}{gpu}"
