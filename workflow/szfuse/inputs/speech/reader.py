"""An audio file as one channel at the study's rate."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import soxr

from szfuse.config.speech import SpeechLayout
from szfuse.errors import Unusable
from szfuse.inputs.speech.header import read_header
from szfuse.inputs.speech.sound_file import blocks, open_sound

BLOCK = 2**16
# 8-bit files reach only 127/128 of full scale, and mu-law a little less.
FULL_SCALE = 0.98
SILENT_DB = -72
FRAME_SECONDS = 0.05


@dataclass(frozen=True)
class Voice:
    """A decoded recording. `samples` is float32, read-only, and has no offset."""

    samples: np.ndarray
    rate: int
    header: dict[str, Any]
    clipped_share: float


def read_voice(path: Path, layout: SpeechLayout, options: Mapping[str, Any]) -> Voice:
    """The recording, unless it is silent or narrower than the layout."""
    status = path.stat()
    version = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    voice = _decode(path, version, layout.rate, options.get("channel"))
    if voice.header["bandwidth_hz"] < layout.ceiling_hz:
        raise Unusable(
            f"it holds nothing above {voice.header['bandwidth_hz']:g} Hz, but the study's features "
            f"reach {layout.ceiling_hz:g} Hz; record it again, or fit with a lower speech.ceiling_hz"
        )
    return voice


@lru_cache(maxsize=1)
def _decode(path: Path, version: tuple[int, ...], rate: int, channel: int | str | None) -> Voice:
    """Block by block, so that only the result is ever whole in memory. Later steps reuse it."""
    header = read_header(path, {"channel": channel})
    weights = np.array(header["weights"], np.float32)
    used = np.flatnonzero(weights)
    resampler = soxr.ResampleStream(header["rate"], rate, num_channels=1)
    samples = np.empty(round(header["seconds"] * rate) + BLOCK, np.float32)
    filled = clipped = 0
    with open_sound(path) as sound:
        for block in blocks(sound, BLOCK):
            clipped += sum(_clipped(block[:, number]) for number in used)
            mixed = sum(weights[number] * block[:, number] for number in used)
            piece = resampler.resample_chunk(mixed)
            samples[filled : filled + len(piece)] = piece
            filled += len(piece)
        share = clipped / (sound.frames * len(used))
    piece = resampler.resample_chunk(np.empty(0, np.float32), last=True)
    samples[filled : filled + len(piece)] = piece
    samples = samples[: filled + len(piece)]
    samples -= np.float32(samples.mean(dtype=np.float64))
    _require_sound(samples, rate)
    samples.flags.writeable = False
    return Voice(samples, rate, header, share)


def _clipped(trace: np.ndarray) -> int:
    """How many samples rest at full scale, equal to the one before."""
    return int(np.count_nonzero((abs(trace[1:]) >= FULL_SCALE) & (trace[1:] == trace[:-1])))


def _require_sound(samples: np.ndarray, rate: int) -> None:
    """A tenth of a second must be audible. The ends are left out, where an offset rings."""
    size = round(FRAME_SECONDS * rate)
    frames = samples[: len(samples) // size * size].reshape(-1, size)[1:-1]
    audible = np.vecdot(frames, frames) / size > 10 ** (SILENT_DB / 10)
    if audible.sum() < 2:
        raise Unusable(
            f"it is silent (under {SILENT_DB} dB of full scale); check the microphone and channel"
        )
