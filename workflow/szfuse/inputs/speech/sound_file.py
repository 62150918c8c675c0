"""Opening an audio file, with the true cause when that fails."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import soundfile

from szfuse.errors import Unusable, UserError

# How the files of phones and browsers begin, at which byte.
UNSUPPORTED = {"M4A": (4, b"ftyp"), "WebM": (0, b"\x1aE\xdf\xa3"), "AMR": (0, b"#!AMR")}
LONGEST_HEADER = 8192


@contextmanager
def open_sound(path: Path) -> Iterator[soundfile.SoundFile]:
    """The open file. A decoding fault, then or later, becomes a message."""
    try:
        with soundfile.SoundFile(path) as sound:
            if sound.frames == 0:
                raise Unusable(_why_empty(path))
            yield sound
    except soundfile.LibsndfileError as error:
        raise _explained(path, error) from None


def blocks(sound: soundfile.SoundFile, size: int) -> Iterator[np.ndarray]:
    """The whole file from its start, as [sample, channel] arrays with full scale at 1."""
    sound.seek(0)
    while len(block := sound.read(size, dtype="float32", always_2d=True)):
        yield finite(block)


def finite(samples: np.ndarray) -> np.ndarray:
    if not np.isfinite(samples).all():
        raise Unusable("some samples are not finite numbers; export the recording again")
    return samples


def _why_empty(path: Path) -> str:
    size = path.stat().st_size
    if size <= LONGEST_HEADER:
        return "the file holds a header and no samples; record it again"
    return (
        f"the header gives a data size of 0 although the file holds {size // 1000:,} kB, as after "
        "an interrupted recording; repair it with: ffmpeg -ignore_length 1 -i broken.wav fixed.wav"
    )


def _explained(path: Path, error: soundfile.LibsndfileError) -> UserError:
    try:
        with path.open("rb") as file:
            start = file.read(16)
    except OSError as cause:
        return UserError(f"{path} cannot be opened: {cause.strerror}. Check its permissions.")
    for name, (offset, mark) in UNSUPPORTED.items():
        if start.startswith(mark, offset):
            command = shlex.join(["ffmpeg", "-i", str(path), str(path.with_suffix(".flac"))])
            return UserError(
                f"{path} holds {name} audio, which cannot be decoded here. Convert it, and point "
                f"speech.files at the result: {command}"
            )
    if not start:
        return Unusable("the file is empty; copy it again")
    return Unusable(
        f"it cannot be decoded as audio ({error.error_string.rstrip('.')}); "
        "export it again as WAV or FLAC"
    )
