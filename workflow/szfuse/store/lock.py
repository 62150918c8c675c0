"""Locks that the system releases when their process ends, however it ends."""

import fcntl
import os
from pathlib import Path

from szfuse.errors import UserError


def hold_lock(path: Path, *, wait: bool = False) -> int:
    """Lock a file until this process ends, or until the returned descriptor is closed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except BlockingIOError:
        os.close(descriptor)
        raise UserError(
            "szfuse is already running in this project. Wait for that run to end, or stop it."
        ) from None
    except OSError as error:
        os.close(descriptor)
        raise UserError(
            f"The drive that holds {path.parent.resolve()} cannot lock files ({error.strerror}). "
            "Move the project to a local disk, or mount the drive with locking."
        ) from None
    return descriptor
