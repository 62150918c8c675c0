"""Calling git and DVC."""

import os
import subprocess
import sys
from pathlib import Path

from szfuse.errors import UserError


def call(tool: str, *words: str) -> None:
    """DVC runs from this environment, even if that is not activated."""
    command = [sys.executable, "-m", "dvc"] if tool == "dvc" else [tool]
    environment = os.environ | {"DVC_NO_ANALYTICS": "1"}
    try:
        done = subprocess.run([*command, *words], capture_output=True, text=True, env=environment)
    except FileNotFoundError:
        raise UserError(f"{tool} is not installed. Install it, and run the same command.") from None
    if done.returncode:
        raise UserError(f"`{tool} {' '.join(words)}` failed: {done.stderr.strip()}")


def track(raw: Path) -> bool:
    """Put a raw folder under DVC, if the project uses it: a mere dependency would not be pushed."""
    if uses_dvc := Path(".dvc").is_dir():
        call("dvc", "add", raw.as_posix())
    return uses_dvc
