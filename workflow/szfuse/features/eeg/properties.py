"""What the raw samples say about the recorder and the session."""

import hashlib
from typing import Any

import numpy as np

from szfuse.config.eeg import Cleaning, EegLayout
from szfuse.features.eeg.robust import evenly, robust_sd
from szfuse.features.eeg.spectra import power_spectrum
from szfuse.features.preview import preview

FRAMES = 60
FRAME_SECONDS = 2


def channel_hashes(data: np.ndarray) -> list[str]:
    """Hashes of where each channel rises, which no gain, offset or unit changes."""
    return [hashlib.sha256(np.packbits(t[1:] > t[:-1]).tobytes()).hexdigest() for t in data]


def fingerprint(hashes: list[str]) -> str:
    """One hash for a recording, whatever its channels' labels and order."""
    return hashlib.sha256("".join(sorted(hashes)).encode()).hexdigest()[:32]


def count_spikes(data: np.ndarray, limit: float) -> int:
    """The steps between samples beyond `limit` robust SDs, over all channels."""
    steps = (np.diff(trace) for trace in data)
    return sum(int(np.sum(np.abs(s) > limit * sd)) for s in steps if (sd := robust_sd(s)) > 0)


def describe(
    data: np.ndarray, rate: float, pieces: list[slice], layout: EegLayout, cleaning: Cleaning
) -> tuple[dict[str, float], dict[str, Any]]:
    """The properties and the preview of the raw signal."""
    longest = max(pieces, key=lambda piece: piece.stop - piece.start)
    size = min(round(FRAME_SECONDS * rate), longest.stop - longest.start)
    starts = np.concatenate([np.arange(p.start, p.stop - size + 1, size) for p in pieces])
    frames = np.stack([data[:, at : at + size] for at in starts[evenly(len(starts), FRAMES)]])
    hertz, by_channel = power_spectrum(frames, rate)
    totals = by_channel.sum(1)
    # The geometric mean, so that no one channel decides.
    power = (
        np.exp(np.log(by_channel[totals > 1e-6 * totals.max()] + 1e-20).mean(0))
        if totals.any()
        else by_channel[0]
    )

    def decibels(where: np.ndarray) -> float:
        return float(10 * np.log10(power[where].sum() * hertz[1] + 1e-20))

    low, high = layout.band
    mains = np.abs(hertz[:, None] - np.array(cleaning.notch)).min(1, initial=np.inf) <= 1
    above = (hertz > 1.15 * high) & ~mains
    properties = {
        "seconds": data.shape[1] / rate,
        "rate": rate,
        "level_db": decibels((hertz >= low) & (hertz <= high)),
        "bandwidth_hz": float(hertz[power >= 1e-6 * power.max()][-1]),
        **{
            name: decibels(at)
            for name, at in {"above_band_db": above, "mains_db": mains}.items()
            if at.any()
        },
    }
    typical = np.argsort(totals)[len(totals) // 2]
    return properties, preview(data[typical, longest], rate, hertz, power, "µV")
