"""Removing blinks, heartbeats and muscle activity by FastICA."""

import warnings
from collections import Counter

import numpy as np
from scipy import ndimage, signal
lazy from sklearn.decomposition import FastICA
lazy from sklearn.exceptions import ConvergenceWarning

from szfuse.config.eeg import Cleaning, EegLayout
from szfuse.features.eeg.filters import band_pass
from szfuse.features.eeg.robust import robust_sd, thinned
from szfuse.inputs.eeg.channels import place

BLINK_BAND = (1.0, 8.0)
BLINK_Z = 5
BLINK_SECONDS = 0.25
SMEAR_SECONDS = 1.0
"""How far the high-pass filter smears a blink."""
FEWEST_CHANNELS = 4


def remove_artefacts(
    data: np.ndarray,
    names: list[str],
    eog: np.ndarray,
    ecg: np.ndarray,
    layout: EegLayout,
    cleaning: Cleaning,
) -> tuple[dict[str, float], list[str]]:
    """Clean the good channels in place. Returns measures, and what was done."""
    rate = layout.rate
    if cleaning.ica == "none" or len(names) < FEWEST_CHANNELS:
        return {}, []
    eyes = eog[robust_sd(eog) > 0]
    if layout.system != "numbered":  # also beside an EOG, which may be horizontal or unplugged
        eyes = np.concatenate([eyes, _frontal_stand_in(data, names)])
    eyes = band_pass(eyes, rate, BLINK_BAND, 2) if len(eyes) else eyes
    blinks = max((_count_blinks(trace, rate) for trace in eyes), default=0)
    measures = {"blinks_per_minute": blinks * 60 * rate / data.shape[1]} if len(eyes) else {}
    if cleaning.ica == "blinks" and blinks < 2:
        return measures, []

    unmixing, mixing = _decompose(data, rate, cleaning.ica_components)
    found: Counter[str] = Counter()
    artefacts = []
    for weights, pattern in zip(unmixing, mixing.T, strict=True):
        source = weights @ data
        slow = band_pass(source, rate, BLINK_BAND, 2)
        kind = "eye" if _correlation(slow, eyes) > cleaning.ica_correlation else None
        if cleaning.ica == "blinks":
            if kind is None or _count_blinks(slow, rate) < 2:
                continue
            source = _blinks_alone(source, slow, rate)
        elif _correlation(source, ecg) > cleaning.ica_correlation:
            kind = "heart"
        elif kind is None and _is_muscle(source, pattern, layout):
            kind = "muscle"
        if kind:
            found[kind] += 1
            artefacts.append((pattern, source))
    for pattern, source in artefacts:
        for trace, weight in zip(data, pattern, strict=True):
            trace -= weight * source
    measures |= {"ica_components": len(unmixing), "ica_removed": len(artefacts)}
    kinds = ", ".join(f"{count} {kind}" for kind, count in sorted(found.items())) or "none"
    where = " around blinks" if cleaning.ica == "blinks" and found else ""
    return measures, [f"ICA fitted {len(unmixing)} components, and removed{where}: {kinds}."]


def _frontal_stand_in(data: np.ndarray, names: list[str]) -> np.ndarray:
    """The foremost channels against the others, in place of an EOG."""
    levels = np.array([place(name.split("-")[0])[0] for name in names])
    front = levels == levels.min()
    if levels.min() > place("Fz")[0] or front.all():
        return data[:0]
    return (data[front].mean(0) - data[~front].mean(0))[None]


def _count_blinks(trace: np.ndarray, rate: float) -> int:
    """Peaks far above the background, on the side that has more."""
    height = BLINK_Z * robust_sd(trace)
    peaks = (signal.find_peaks(side, height, distance=rate / 2)[0] for side in (trace, -trace))
    return max(map(len, peaks))


def _blinks_alone(source: np.ndarray, slow: np.ndarray, rate: float) -> np.ndarray:
    """A component's blinks and the drift beside them. The rest stays, and with it the data's rank."""
    peaks = np.abs(slow) > 0.8 * BLINK_Z * robust_sd(slow)

    def within(seconds: float) -> np.ndarray:
        reach = round(seconds * rate)
        near = ndimage.maximum_filter1d(peaks, 2 * reach + 1)
        return ndimage.uniform_filter1d(near.astype(np.float32), reach + 1)

    drift = ndimage.gaussian_filter1d(source, BLINK_SECONDS / 4 * rate)
    return within(BLINK_SECONDS) * (source - drift) + within(SMEAR_SECONDS) * drift


def _decompose(data: np.ndarray, rate: float, most: int) -> tuple[np.ndarray, np.ndarray]:
    """The unmixing and mixing matrices, with no more components than the data's rank."""
    # Slow drifts would take components for themselves.
    some = np.array([thinned(band_pass(trace, rate, (1.0, 0.45 * rate), 2)) for trace in data])
    variances, axes = np.linalg.eigh(np.cov(some))
    rank = np.count_nonzero(variances > 1e-5 * np.median(variances[len(variances) // 2 :]))
    kept = min(most, max(1, int(rank)))
    scales, axes = np.sqrt(variances[-kept:]), axes[:, -kept:]
    whitening = (axes / scales).T
    with warnings.catch_warnings():
        # Near-Gaussian components never settle, while artefacts do so in a few steps.
        warnings.simplefilter("ignore", ConvergenceWarning)
        ica = FastICA(whiten=False, max_iter=100, tol=1e-3, random_state=0)
        rotation = ica.fit((whitening @ some).T.astype(np.float32)).components_
    return (rotation @ whitening).astype(np.float32), (axes * scales) @ rotation.T


def _correlation(source: np.ndarray, guides: np.ndarray) -> float:
    """The strongest with any guide that is not flat."""
    found = [np.corrcoef(source, guide)[0, 1] for guide in guides if np.ptp(guide) > 0]
    return max(map(abs, found), default=0)


def _is_muscle(source: np.ndarray, pattern: np.ndarray, layout: EegLayout) -> bool:
    """Muscle has more power above 20 Hz than below, and lies under few electrodes."""
    low, high = max(7, layout.band[0]), 0.9 * layout.band[1]
    if high < 25 or low > 15:
        return False
    hertz, power = signal.welch(source, layout.rate, nperseg=min(len(source), round(layout.rate)))
    fast, slow = power[(hertz >= 20) & (hertz <= high)], power[(hertz >= low) & (hertz < 20)]
    shares = np.sort((pattern - np.median(pattern)) ** 2)
    focal = shares[-max(1, len(shares) // 8) :].sum() > 0.6 * shares.sum()
    return bool(focal and np.median(fast) > np.median(slow))
