"""Pauses, speaking rate and intonation, from a pitch track."""

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter, minimum_filter1d, uniform_filter1d

from szfuse.errors import Unusable
from szfuse.features.speech.pitch import FRAMES_PER_SECOND, Track

SPEECH_RANGE_DB = 27
ABOVE_NOISE_DB = 6
SHORTEST_SOUND = 5
SYLLABLE_DIP_DB = 2
SYLLABLE_FRAMES = 11


def sounding(track: Track) -> np.ndarray:
    """The frames that hold speech: near the loudest, and above the noise."""
    floor = np.percentile(track.level_db, 5)
    # The median over a third of a second ignores a knock on the microphone.
    top = np.percentile(median_filter(track.level_db, 33), 99)
    steady = top - floor < 2 * ABOVE_NOISE_DB
    if steady:  # A held vowel, a noisy room, or no speech at all.
        loud = track.periodic
    else:
        loud = track.level_db > max(top - SPEECH_RANGE_DB, floor + ABOVE_NOISE_DB)
    result = maximum_filter1d(minimum_filter1d(loud, SHORTEST_SOUND), SHORTEST_SOUND)
    if result.sum() < 2 * SHORTEST_SOUND:
        raise Unusable("it holds only noise, and no speech; check the microphone and channel")
    return np.asarray(result)


def reading_seconds(speech: np.ndarray) -> float:
    """From the first sound to the last."""
    return float(np.ptp(np.flatnonzero(speech)) + 1) / FRAMES_PER_SECOND


def timing(track: Track, speech: np.ndarray, min_pause_seconds: float) -> dict[str, float]:
    """Silence before the first sound and after the last is the recorder's, and is not counted."""
    gaps = (np.diff(np.flatnonzero(speech)) - 1) / FRAMES_PER_SECOND
    pauses = gaps[gaps >= min_pause_seconds]
    seconds = reading_seconds(speech)
    talking = seconds - pauses.sum()
    syllables = _syllables(track, speech)
    return {
        "pauses_per_minute": 60 * len(pauses) / seconds,
        "pause_share": pauses.sum() / seconds,
        "pause_mean_seconds": pauses.mean() if len(pauses) else 0.0,
        "pause_sd_seconds": pauses.std() if len(pauses) else 0.0,
        "syllables_per_second": syllables / seconds,
        "syllables_per_second_talking": syllables / talking,
        "loudness_sd_db": track.level_db[speech].std(),
        "voiced_share": track.periodic[speech].mean(),
    }


def intonation(track: Track, speech: np.ndarray) -> dict[str, float]:
    """Spreads are in semitones, so that low and high voices compare. A whisper has none."""
    voiced = speech & track.periodic
    neighbours = voiced[1:] & voiced[:-1]
    values = [np.nan] * 5
    if neighbours.any():
        semitones = 12 * np.log2(track.hertz)
        low, q1, median, q3, high = np.percentile(semitones[voiced], [10, 25, 50, 75, 90])
        periodicity = min(np.median(track.periodicity[voiced]), 0.999)
        values = [
            2 ** (median / 12),
            q3 - q1,
            high - low,
            np.median(abs(np.diff(semitones))[neighbours]) * FRAMES_PER_SECOND,
            10 * np.log10(periodicity / (1 - periodicity)),
        ]
    names = [
        "pitch_median_hz",
        "pitch_iqr_semitones",
        "pitch_range_semitones",
        "pitch_semitones_per_second",
        "harmonics_to_noise_db",
    ]
    return dict(zip(names, values, strict=True))


def _syllables(track: Track, speech: np.ndarray) -> int:
    """Voiced peaks of loudness, each with a dip between it and the one before."""
    level = uniform_filter1d(track.level_db, 3)
    is_peak = level == maximum_filter1d(level, SYLLABLE_FRAMES)
    peaks = np.flatnonzero(is_peak & speech & maximum_filter1d(track.periodic, 5))
    if not len(peaks):
        return 0
    valleys = np.minimum.reduceat(level, peaks)[:-1]
    dips = np.minimum(level[peaks[:-1]], level[peaks[1:]]) - valleys
    return 1 + int((dips >= SYLLABLE_DIP_DB).sum())
