"""What the reader asks of every file format."""

from typing import NamedTuple, Protocol

lazy import numpy as np

MAX_TRACKS = 1024
BLOCK_SAMPLES = 2**23
"""How many samples are decoded at once, since MNE decodes to float64."""


class Track(NamedTuple):
    """One stored signal, as the header describes it."""

    label: str
    unit: bytes
    rate: float
    highpass: float | None = None
    lowpass: float | None = None
    marked_bad: bool = False


class Container(Protocol):
    tracks: list[Track]
    seconds: float
    remarks: list[str]
    """A sentence for each fault of the file that reading works around."""

    def breaks(self) -> list[tuple[float, float]]:
        """The stretches to leave out, in seconds of stored signal. A pause has no length."""

    def read(self, tracks: list[int], start: int, stop: int) -> np.ndarray:
        """Samples of tracks that share a rate, each in its own unit."""
