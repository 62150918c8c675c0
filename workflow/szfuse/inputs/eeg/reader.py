"""The samples of one recording, in microvolts, with its channels in the study's order."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from szfuse.config.eeg import Cleaning, EegLayout
from szfuse.errors import Unusable
from szfuse.inputs.eeg.channels import canonical
from szfuse.inputs.eeg.container import BLOCK_SAMPLES
from szfuse.inputs.eeg.header import Header
from szfuse.inputs.eeg.resampling import at_rate
from szfuse.inputs.eeg.stretch import excess, stretch_of


@dataclass
class Recording:
    data: np.ndarray
    """Float32 [channel, time]: the layout's channels and other references, then EOG, then ECG."""
    rate: float
    names: list[str]
    """Of the rows that are EEG."""
    references: list[int]
    eyes: list[int]
    heart: list[int]
    bad: list[int]
    """The rows that the file lacks, or marks as bad."""
    usable: np.ndarray
    """For each time, whether it is signal."""
    joins: np.ndarray
    """The times that do not follow on from the one before."""
    remarks: list[str]


def read_recording(
    path: Path, options: Mapping[str, Any], layout: EegLayout, cleaning: Cleaning
) -> Recording:
    header = Header(path, options)
    listed = () if isinstance(cleaning.reference, str) else cleaning.reference
    references = [canonical(label, layout.system) for label in listed]
    names = list(dict.fromkeys([*layout.channels, *references]))
    offered = header.scalp | header.ears
    _check(header, layout, [name for name in names if name not in offered], cleaning)
    tracks = [*(offered.get(name) for name in names), *header.eyes, *header.heart]

    rate = header.rate
    if reason := excess(header.file.seconds, rate, len(tracks), cleaning):
        raise Unusable(reason)
    start, stop = stretch_of(header.file.seconds, rate, cleaning)
    require_seconds((stop - start) / rate, cleaning)

    usable = np.ones(stop - start, dtype=bool)
    edges = np.round(np.reshape(header.file.breaks(), (-1, 2)) * rate) - start
    edges = edges.clip(0, len(usable)).astype(int)
    for first, last in edges:
        usable[first:last] = False
    joins = np.setdiff1d(edges[:, 0], [0, len(usable)])
    remarks = list(header.file.remarks)
    remarks += [f"The label {name} appears twice, so neither is used." for name in header.repeated]
    if len(joins):
        remarks.append(f"Split at {len(joins)} pauses or marked stretches.")
    bad = [row for row, t in enumerate(tracks) if t is None or header.file.tracks[t].marked_bad]
    heart = len(names) + len(header.eyes)
    return Recording(
        data=_samples(header, tracks, start, stop),
        rate=rate,
        names=names,
        references=[names.index(name) for name in references],
        eyes=[row for row in range(len(names), heart) if row not in bad],
        heart=[row for row in range(heart, len(tracks)) if row not in bad],
        bad=[row for row in bad if row < len(names)],
        usable=usable,
        joins=joins,
        remarks=remarks,
    )


def require_seconds(seconds: float, cleaning: Cleaning, cause: str = "") -> None:
    needed = max(cleaning.min_seconds, cleaning.window_seconds)
    if seconds < needed - 0.01:  # a rate such as 200.3 Hz has no whole number of samples in it
        raise Unusable(
            f"{cause}only {seconds:.3g} s of signal are usable, and {needed:g} s are needed "
            "(`eeg.cleaning.min_seconds`)"
        )


def _check(header: Header, layout: EegLayout, missing: list[str], cleaning: Cleaning) -> None:
    if header.system != layout.system:
        raise Unusable(f"its channels are {header.system}, and the study's are {layout.system}")
    if twice := [name for name in missing if name in header.repeated]:
        raise Unusable(f"the label {twice[0]} appears twice. Export the file with one")
    if missing and not cleaning.interpolate_missing:
        raise Unusable(
            f"it lacks {len(missing)} of the study's channels ({', '.join(missing[:8])}). "
            "Name fewer in `eeg.channels`, or set `eeg.cleaning.interpolate_missing`"
        )
    (low, high), (needed_low, needed_high) = header.band, layout.band
    if low > needed_low or high < needed_high:
        raise Unusable(
            f"its rate ({header.rate:g} Hz) and filters leave {low:g} to {high:g} Hz, and the "
            f"study uses {needed_low:g} to {needed_high:g} Hz. Narrow `eeg.band` to keep it"
        )


def _samples(header: Header, tracks: list[int | None], start: int, stop: int) -> np.ndarray:
    data = np.zeros((len(tracks), stop - start), np.float32)
    present = {row: track for row, track in enumerate(tracks) if track is not None}
    together = {row: t for row, t in present.items() if header.file.tracks[t].rate == header.rate}
    # The unit of EOG and ECG does not matter, since they are only correlated.
    factors = np.array([header.microvolts[t] or 1 if t is not None else 1 for t in tracks])
    rows, step = list(together), BLOCK_SAMPLES // len(tracks)
    for first in range(start, stop, step) if rows else ():
        last = min(stop, first + step)
        block = header.file.read(list(together.values()), first, last)
        data[rows, first - start : last - start] = block * factors[rows, None]
    for row in present.keys() - together.keys():
        ratio = header.file.tracks[present[row]].rate / header.rate
        trace = header.file.read([present[row]], round(start * ratio), round(stop * ratio))[0]
        data[row] = at_rate(trace, 1 / ratio, stop - start) * factors[row]
    return data
