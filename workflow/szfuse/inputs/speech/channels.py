"""How the channels of a recording become one voice."""

import numpy as np
import soundfile

from szfuse.errors import UserError
from szfuse.inputs.speech.sound_file import blocks

FRAME_SECONDS = 0.2
DEAD_DB = 35
STEADY_DB = 6
LOUD_DB = 12
APART_DB = 8
APART_SHARE = 0.03


def mixing_weights(sound: soundfile.SoundFile, channel: int | str | None) -> list[float]:
    """A weight for each channel: 0 for a dead one, and negative for one in opposite phase."""
    if sound.channels == 1:
        return [1.0]
    if isinstance(channel, int):
        if channel > sound.channels:
            raise UserError(
                f"{sound.name} has {sound.channels} channels, so it has no channel {channel}. "
                "Correct speech.channel, or this person's cell in speech.channel_column."
            )
        return [float(number == channel - 1) for number in range(sound.channels)]
    levels, products = _measure(sound)
    live = _live(levels)
    if channel is None and _take_turns(levels[:, live]):
        raise UserError(
            f"The channels of {sound.name} are loud at different times, as when the interviewer "
            "has a microphone too. Set speech.channel to the participant's (left, right or a "
            "number from 1), or to mix; if it varies by person, set speech.channel_column."
        )
    signs = np.where(products[np.argmax(live)] < 0, -1.0, 1.0)
    return [float(weight) for weight in signs * live / live.sum()]


def _measure(sound: soundfile.SoundFile) -> tuple[np.ndarray, np.ndarray]:
    """Decibels by [frame, channel], and the channels' summed products."""
    size = min(round(FRAME_SECONDS * sound.samplerate), sound.frames)
    powers, products = [], np.zeros((sound.channels, sound.channels))
    for block in blocks(sound, 16 * size):
        whole = np.ascontiguousarray(block[: len(block) // size * size].T)
        frames = whole.reshape(sound.channels, -1, size)
        frames -= frames.mean(axis=2, keepdims=True)
        powers.append(np.vecdot(frames, frames).T / size)
        products += whole @ whole.T
    return 10 * np.log10(np.concatenate(powers) + 1e-14), products


def _live(levels: np.ndarray) -> np.ndarray:
    """The channels that carry more than an unplugged input's hiss."""
    low, top = np.percentile(levels, [10, 99], axis=0)
    below = top.max() - top
    hiss = (top - low < STEADY_DB) & (below > LOUD_DB)
    return np.asarray((below < DEAD_DB) & ~hiss)


def _take_turns(levels: np.ndarray) -> bool:
    """Whether one channel is often loud while another is not, whatever their gains."""
    relative = levels - np.percentile(levels, 99, axis=0)
    loud = relative[relative.max(axis=1) > -LOUD_DB]
    apart = np.ptp(loud, axis=1) > APART_DB
    return bool(apart.sum() >= max(2, APART_SHARE * len(loud)))
