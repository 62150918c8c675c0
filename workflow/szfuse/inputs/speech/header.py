"""What must be known of a recording before the study's layout is settled."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import soundfile

from szfuse.config.speech import MAX_CHANNELS
from szfuse.errors import Unusable
from szfuse.inputs.speech.bandwidth import bandwidth_hz
from szfuse.inputs.speech.channels import mixing_weights
from szfuse.inputs.speech.sound_file import open_sound

MIN_RATE, MAX_RATE = 8000, 384_000
MIN_SECONDS = 0.5
MAX_HOURS = 3
UNKNOWN_SIZE = 2**31 - 4096


def read_header(path: Path, options: Mapping[str, Any]) -> dict[str, Any]:
    """Rate, length, true bandwidth, each channel's weight in the mix, and signs of damage."""
    with open_sound(path) as sound:
        _check_limits(sound)
        weights = mixing_weights(sound, options.get("channel"))
        return {
            "rate": sound.samplerate,
            "seconds": sound.frames / sound.samplerate,
            "weights": weights,
            "bandwidth_hz": bandwidth_hz(sound, weights),
            "damage": _damage(sound.extra_info),
        }


def require_seconds(seconds: float, least: float) -> None:
    if seconds < least:
        raise Unusable(f"it is too short: {seconds:.2g} s, where at least {least:g} s are needed")


def _check_limits(sound: soundfile.SoundFile) -> None:
    seconds = sound.frames / sound.samplerate
    if not MIN_RATE <= sound.samplerate <= MAX_RATE:
        raise Unusable(f"its rate of {sound.samplerate} Hz is outside {MIN_RATE} to {MAX_RATE} Hz")
    if sound.channels > MAX_CHANNELS:
        raise Unusable(f"it has {sound.channels} channels; export at most {MAX_CHANNELS}")
    if seconds > 3600 * MAX_HOURS:
        raise Unusable(f"it lasts over {MAX_HOURS} hours, or gives no length; export a part of it")
    require_seconds(seconds, MIN_SECONDS)


def _damage(log: str) -> list[str]:
    """What libsndfile passed over in silence, from its log. A streamed file's size is no damage."""
    sizes = re.search(r"^data : (\d+) \(should be (\d+)\)", log, re.MULTILINE)
    if sizes and int(sizes[2]) < int(sizes[1]) < UNKNOWN_SIZE:
        return [
            f"The file is cut short: it holds {int(sizes[2]) / int(sizes[1]):.0%} of its audio."
        ]
    if "Unknown chunk marker" in log:
        return ["Data beyond the length in the header was left out: was the recorder interrupted?"]
    return []
