"""Finding bad channels, and rebuilding them from the good ones."""

import numpy as np
lazy import mne

from szfuse.config.base import suggest
from szfuse.config.eeg import System
from szfuse.errors import UserError
from szfuse.features.eeg.robust import robust_sd

FLAT_SHARE = 0.01
LEAST_SPREAD = 0.3
"""Of log amplitudes. Without it, a slight difference among very even channels would be far out."""


def find_bad(data: np.ndarray, limit: float) -> dict[int, str]:
    """The rows that are flat or far out in amplitude. Blinks hardly move a robust amplitude."""
    amplitude = robust_sd(data)
    alive = amplitude > 1e-6 * amplitude.max()
    if alive.any():
        alive &= amplitude > FLAT_SHARE * np.median(amplitude[alive])
    bad = dict.fromkeys(np.flatnonzero(~alive).tolist(), "flat")
    if alive.sum() >= 3:
        level = np.log(amplitude[alive])
        z = (level - np.median(level)) / max(float(robust_sd(level)), LEAST_SPREAD)
        for row, score in zip(np.flatnonzero(alive).tolist(), z, strict=True):
            if abs(score) > limit:
                bad[row] = "too loud" if score > 0 else "too faint"
    return bad


def rebuild(
    data: np.ndarray, names: list[str], bad: list[int], system: System, montage: str
) -> str:
    """Replace the bad rows in place, and say how."""
    good = [row for row in range(len(names)) if row not in bad]
    weights = _spline_weights(names, bad, system, montage)
    if weights is not None:
        data[bad] = weights[:, good].astype(data.dtype) @ data[good]
        return "by spherical splines"
    for row in bad:
        data[row] = data[sorted(good, key=lambda other: abs(other - row))[:2]].mean(0)
    return "from the two next in order, since `eeg.cleaning.montage` lacks their positions"


def _spline_weights(
    names: list[str], bad: list[int], system: System, montage: str
) -> np.ndarray | None:
    if montage not in (known := mne.channels.get_builtin_montages()):
        raise UserError(f"`eeg.cleaning.montage` '{montage}' is unknown. {suggest(montage, known)}")
    positions = mne.channels.make_standard_montage(montage)
    numbered_cap = "Cz" not in positions.ch_names or "E1" in positions.ch_names
    if not set(names) <= set(positions.ch_names) or (system == "numbered" and not numbered_cap):
        return None
    # Interpolating the identity gives the weights, with no copy of the recording in float64.
    raw = mne.io.RawArray(np.eye(len(names)), mne.create_info(names, 1, "eeg"), verbose="error")
    raw.set_montage(positions, verbose="error")
    raw.info["bads"] = [names[row] for row in bad]
    return raw.interpolate_bads(origin=(0, 0, 0.04), verbose="error").get_data()[bad]
