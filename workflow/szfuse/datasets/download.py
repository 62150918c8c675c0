"""Downloading one file, with progress."""

import http.client
import shutil
import urllib.request
from pathlib import Path

from rich.console import Console
from rich.progress import wrap_file

from szfuse.errors import UserError

TIMEOUT = 60


def download(url: str, target: Path) -> None:
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT) as response, target.open("wb") as file:
            size = int(response.headers.get("Content-Length") or 0)
            with wrap_file(
                response, size, description=target.name, console=Console(stderr=True)
            ) as stream:
                shutil.copyfileobj(stream, file)
            if size and file.tell() != size:
                raise http.client.IncompleteRead(b"")
    except (
        urllib.error.URLError,
        TimeoutError,
        ConnectionError,
        http.client.HTTPException,
    ) as error:
        cause = (
            "the connection broke off" if isinstance(error, http.client.IncompleteRead) else error
        )
        raise UserError(
            f"{url} could not be downloaded: {cause}. Try again, or download it in a browser and "
            "give its folder with `--from`."
        ) from None
