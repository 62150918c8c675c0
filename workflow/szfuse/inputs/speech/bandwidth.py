"""How high a recording really reaches. A telephone call stays narrow when saved at 44.1 kHz."""

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from szfuse.inputs.speech.sound_file import finite

# Half of each usual sampling rate. Snapping to these keeps a study's ceiling steady as files come.
USUAL_HZ = np.array([4000, 5512.5, 6000, 8000, 11025, 12000, 16000, 22050, 24000])
LOWEST_HZ = 3000
BIN_HZ = 100
CLIFF_BINS = 8
CLIFF_DB = 25
EMPTY_DB = 60
EXCERPTS = 48
FRAMES = 16


def bandwidth_hz(sound: soundfile.SoundFile, weights: list[float]) -> float:
    """Half the rate, or the lowest frequency at which the spectrum falls off a cliff to nothing."""
    decibels = 10 * np.log10(_spectrum(sound, weights) + 1e-30)
    # A running median keeps a cliff, but not a beep or a formant.
    padded = np.pad(decibels, CLIFF_BINS // 2, mode="edge")
    smooth = np.median(sliding_window_view(padded, CLIFF_BINS + 1), axis=1)
    highest_above = np.maximum.accumulate(smooth[::-1])[::-1]
    top, foot = highest_above[:-CLIFF_BINS], highest_above[CLIFF_BINS:]
    cliffs = np.flatnonzero((top - foot > CLIFF_DB) & (decibels.max() - foot > EMPTY_DB))
    cliffs = cliffs[cliffs >= LOWEST_HZ // BIN_HZ]
    if not len(cliffs):
        return sound.samplerate / 2
    edge = (cliffs[0] + CLIFF_BINS) * BIN_HZ
    return float(min(USUAL_HZ[np.argmin(abs(USUAL_HZ - edge))], sound.samplerate / 2))


def _spectrum(sound: soundfile.SoundFile, weights: list[float]) -> np.ndarray:
    """Power in steps of `BIN_HZ`, over excerpts spread through the file."""
    size = 2 * round(sound.samplerate / BIN_HZ)
    span = FRAMES * size
    power = np.zeros(size // 2 + 1)
    for start in range(0, sound.frames, max(span, sound.frames // EXCERPTS)):
        sound.seek(start)
        block = finite(sound.read(span, dtype="float32", always_2d=True, fill_value=0))
        frames = (block @ np.array(weights, np.float32)).reshape(FRAMES, size) * np.blackman(size)
        power += (abs(np.fft.rfft(frames)) ** 2).sum(axis=0)
    return power[: len(power) // 2 * 2].reshape(-1, 2).mean(axis=1)
