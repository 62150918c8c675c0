"""The step that turns a recording into log-Mel images of overlapping windows."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from szfuse.config.speech import LogMel, SpeechLayout
from szfuse.errors import UserError
from szfuse.features.speech import mel
from szfuse.features.step import Product, Source
from szfuse.inputs.speech.reader import read_voice

# A window this far under the recording's loud ones holds no speech. Scaled to its own peak, its
# noise would look as loud as a voice.
QUIET_DB = 30


def compute(source: Source, settings: LogMel) -> Product:
    """[window, 1, band, frame] in float16, from -80 dB to 0 at each window's own peak."""
    voice = read_voice(source.path, source.layout, source.options)
    images, peaks = log_mel(voice.samples, source.layout, settings)
    # The level held for a tenth of the window, so that a click or a cough sets no standard.
    levels = peaks + np.percentile(images.max(axis=1), 90, axis=1)
    kept = np.flatnonzero(levels > np.percentile(levels, 95) - QUIET_DB)
    centres = np.arange(images.shape[2]) * settings.hop + (not settings.centred) * settings.fft / 2
    notes = {
        "hertz": mel.filters(source.layout, settings.fft, settings.bands).centres.round(1).tolist(),
        "seconds": (centres / voice.rate).round(4).tolist(),
        "quiet_windows": len(images) - len(kept),
    }
    return Product(images.astype(np.float16)[kept, None], notes)


def log_mel(
    samples: np.ndarray, layout: SpeechLayout, settings: LogMel
) -> tuple[np.ndarray, np.ndarray]:
    """Decibels under each window's peak, as [window, band, frame], and those peaks."""
    length = round(settings.window_seconds * layout.rate)
    step = round(settings.step_seconds * layout.rate)
    if settings.fft > length:
        raise UserError("log_mel.fft is longer than a window. Lower it, or raise window_seconds.")
    count = mel.frame_count(len(samples), length, step)
    margin = settings.fft // 2 if settings.centred else 0
    frames = mel.frame_count(length + 2 * margin, settings.fft, settings.hop)
    images = np.empty((count, settings.bands, frames), np.float32)
    if not settings.centred and step % settings.hop == 0:
        stride = step // settings.hop
        shared = _bands(
            samples, (count - 1) * stride + frames, settings.pre_emphasis, layout, settings
        )
        images[:] = sliding_window_view(shared, frames, axis=0)[::stride]
    else:
        for image, start in zip(images, range(0, count * step, step), strict=True):
            window = mel.emphasised(samples, start, start + length, settings.pre_emphasis)
            image[:] = _bands(np.pad(window, margin), frames, 0, layout, settings).T
    peaks = images.max(axis=(1, 2))
    images -= peaks[:, None, None]
    return np.maximum(images, -mel.RANGE_DB, out=images), peaks


def _bands(
    samples: np.ndarray, count: int, emphasis: float, layout: SpeechLayout, settings: LogMel
) -> np.ndarray:
    bank = mel.filters(layout, settings.fft, settings.bands)
    frames = mel.frame_blocks(samples, settings.fft, settings.hop, count, emphasis)
    return mel.decibels(np.concatenate([bank(mel.power(block)) for block in frames]))
