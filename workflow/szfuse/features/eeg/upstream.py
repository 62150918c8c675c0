"""What the later steps of EEG start from."""

import numpy as np

from szfuse.features.step import Source


def clean_windows(source: Source) -> np.ndarray:
    """The first step's [window, channel, time], in microvolts."""
    assert source.upstream is not None
    return np.asarray(source.upstream.values)
