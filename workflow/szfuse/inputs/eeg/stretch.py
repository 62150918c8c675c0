"""The stretch of a recording that is read, and the limit on its size."""

from szfuse.config.eeg import Cleaning

MAX_SAMPLES = 400_000_000
"""Over all channels: 100 minutes of 64 channels at 1 kHz, or 22 hours of 19 at 256 Hz."""


def stretch_of(seconds: float, rate: float, cleaning: Cleaning) -> tuple[int, int]:
    """The first sample, and the one after the last."""
    total = round(seconds * rate)
    start = min(total, round(cleaning.skip_seconds * rate))
    return start, min(total, start + round((cleaning.max_seconds or seconds) * rate))


def excess(seconds: float, rate: float, channels: int, cleaning: Cleaning) -> str | None:
    """The cause and the remedy, if the stretch is too large."""
    start, stop = stretch_of(seconds, rate, cleaning)
    if (stop - start) * channels <= MAX_SAMPLES:
        return None
    return (
        f"the recording has over {MAX_SAMPLES:,} samples. Set `eeg.cleaning.max_seconds` "
        f"to {int(MAX_SAMPLES / channels / rate)} or less"
    )
