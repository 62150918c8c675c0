"""The contract of a step: one recording in, one artefact out.

A step is a function `compute(source, settings) -> Product`. It sees neither labels nor other
recordings, so it cannot leak. It raises `Unusable` to have the recording excluded.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Product:
    """What a step made of one recording.

    `values` is an array whose first axis is windows, or features by their readable names.
    `notes` is JSON. The first step of each kind of recording notes:

    - `fingerprint`: a hash of the decoded signal, to find one recording under two ids;
    - `properties`: numbers that describe the recorder and the session more than the person, such as
      `seconds`, `rate`, `level_db`, `bandwidth_hz` and `above_band_db`, for the controls;
    - `measures`: other numbers for the quality page;
    - `actions`: a sentence for each thing that cleaning did;
    - `preview`: see `szfuse.features.preview`.

    A step that makes images notes its axes: `hertz` for each row, `seconds` for each column.
    """

    values: np.ndarray | dict[str, float]
    notes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Source:
    """One recording, as a step sees it."""

    path: Path
    layout: Any
    """What the survey settled for the whole study: an `EegLayout` or a `SpeechLayout`."""
    options: dict[str, Any] = field(default_factory=dict)
    """This person's reading options."""
    upstream: Product | None = None
    """The product of the step that this one follows, if any."""
