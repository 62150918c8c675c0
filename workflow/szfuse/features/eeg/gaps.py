"""Finding what is no signal: missing, frozen, padded and repeated samples."""

from itertools import pairwise

import numpy as np

from szfuse.config.eeg import Cleaning
from szfuse.errors import Unusable
from szfuse.features.eeg.robust import robust_sd, runs, thinned
from szfuse.inputs.eeg.reader import Recording

FROZEN_VALUES = 24
"""So many unchanged values, over all channels together, do not happen by chance."""
REPEAT_SECONDS = 0.5
GENERATED_SHARE = 0.6
"""A recording that repeats itself more than this is a periodic test signal, and is kept whole."""


def mend(recording: Recording, cleaning: Cleaning) -> tuple[list[slice], list[str]]:
    """Fill short gaps in place. Returns the unbroken pieces, and what was done."""
    data, rate = recording.data, recording.rate
    for trace in data:
        if np.isfinite(thinned(trace)).mean() < 0.5:
            trace[:] = 0  # from here on, a flat channel
    live = [data[row] for row in range(len(recording.names)) if _varies(data[row])]
    if not live:
        raise Unusable("every channel is flat or missing")
    usable = recording.usable.copy()
    longest = round(cleaning.max_gap_seconds * rate)
    filled = 0
    for part in _pieces(recording.usable, recording.joins):
        frozen = _frozen([trace[part] for trace in live])
        mended = np.zeros(len(frozen), dtype=bool)
        for row, trace in enumerate(data[:, part]):
            missing = frozen | ~np.isfinite(trace)
            if missing.any():
                _interpolate(trace, missing)
                if row < len(recording.names):
                    mended |= missing
                    usable[part] &= ~_long_or_outer(missing, longest)
        filled += int(np.sum(mended & usable[part]))
    actions = [f"Interpolated {filled} missing samples."] if filled else []
    if cut := np.count_nonzero(recording.usable & ~usable):
        actions.append(f"Cut out {cut / rate:.3g} s of padding, frozen or missing samples.")
    if cleaning.drop_duplicates:
        repeated = _repeated(live, max(32, round(REPEAT_SECONDS * rate))) & usable
        if repeated.sum() > GENERATED_SHARE * usable.sum():
            actions.append("The signal is periodic, like a test signal.")
        elif repeated.any():
            usable &= ~repeated
            actions.append(f"Cut out {repeated.sum() / rate:.3g} s that repeat earlier samples.")
    return _pieces(usable, recording.joins), actions


def _varies(trace: np.ndarray) -> bool:
    return bool(np.nanmax(trace) > np.nanmin(trace))


def _pieces(usable: np.ndarray, joins: np.ndarray) -> list[slice]:
    edges = np.unique(np.concatenate([runs(usable).ravel(), joins])).tolist()
    return [slice(start, stop) for start, stop in pairwise(edges) if usable[start]]


def _frozen(traces: list[np.ndarray]) -> np.ndarray:
    """Where all channels stand still, as they do in padding and when the amplifier drops out."""
    still = np.ones(len(traces[0]) - 1, dtype=bool)
    for trace in traces:
        still &= trace[1:] == trace[:-1]
    frozen = np.zeros(len(traces[0]), dtype=bool)
    found = runs(still)
    for start, stop in found[(found[:, 1] - found[:, 0]) * len(traces) >= FROZEN_VALUES]:
        frozen[start : stop + 1] = True
    # A few samples of padding are too few to be told by standing still, but they begin with a jump.
    tail = found[-1, 0] if len(found) and still[-1] else len(still)
    if tail > FROZEN_VALUES:
        steps = np.diff([trace[max(0, tail - 256) : tail + 1] for trace in traces])
        if np.mean(np.abs(steps[:, -1]) > 10 * robust_sd(steps)) > 0.5:
            frozen[tail:] = True
    return frozen


def _interpolate(trace: np.ndarray, missing: np.ndarray) -> None:
    known = np.flatnonzero(~missing)
    trace[missing] = np.interp(np.flatnonzero(missing), known, trace[known]) if len(known) else 0


def _long_or_outer(missing: np.ndarray, longest: int) -> np.ndarray:
    """The gaps that interpolation cannot bridge."""
    result = np.zeros_like(missing)
    for start, stop in runs(missing):
        result[start:stop] = stop - start > longest or start == 0 or stop == len(missing)
    return result


def _repeated(traces: list[np.ndarray], shortest: int) -> np.ndarray:
    """Where at least `shortest` samples of all channels equal earlier ones."""
    span, prime = 16, np.uint64(0x9E3779B97F4A7C15)
    instants = np.zeros(len(traces[0]), np.uint64)
    for trace in traces:
        instants = (instants + trace.view(np.uint32)) * prime
    codes = np.zeros(max(0, len(instants) - span + 1), np.uint64)
    for lag in range(span):
        codes = ((codes ^ (codes >> np.uint64(29))) + instants[lag : lag + len(codes)]) * prime
    seen = np.ones(len(codes), dtype=bool)
    seen[np.unique(codes, return_index=True)[1]] = False
    repeated = np.zeros(len(instants), dtype=bool)
    found = runs(seen) + np.array([0, span - 1])
    for start, stop in found[found[:, 1] - found[:, 0] >= shortest]:
        repeated[start:stop] = True
    return repeated
