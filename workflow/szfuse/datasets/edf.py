"""Writing EDF files whose bytes depend on the signal alone."""

from collections.abc import Sequence
from pathlib import Path

import edfio
import numpy as np


def write_edf(path: Path, microvolts: np.ndarray, channels: Sequence[str], rate: int) -> None:
    """`microvolts` is [channel, time], of whole seconds."""
    limit = float(np.ceil(np.abs(microvolts).max()) + 1)
    signals = [
        edfio.EdfSignal(
            trace, rate, label=name, physical_dimension="uV", physical_range=(-limit, limit)
        )
        for name, trace in zip(channels, microvolts, strict=True)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    edfio.Edf(signals).write(path)
