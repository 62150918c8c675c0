"""Audio to log-Mel images and their MFCCs, against librosa on a batch of windows."""

from pathlib import Path
from typing import Literal

import librosa
import numpy as np

from benchmarks.harness import Sides
from szfuse.config.speech import LogMel, SpeechLayout
from szfuse.config.speech_models import ResNetSettings
from szfuse.datasets.simulated_voices import RATE, Speaker, speak
from szfuse.features.speech.log_mel import log_mel
from szfuse.features.speech.mel import cepstrum

LAYOUT = SpeechLayout(rate=22050, ceiling_hz=6800)
MFCCS = 40
Result = list[tuple[np.ndarray, np.ndarray]]


def sides(size: Literal["small", "large"], folder: Path) -> Sides:
    """The ratio is for the default images. The paper's, whose windows share no frames, are beside it."""
    count, seconds = {"small": (3, 10), "large": (30, 60)}[size]
    rng = np.random.default_rng(0)
    spoken = [speak(Speaker.draw(n % 2 == 0, rng), 0, seconds, rng) for n in range(count)]
    voices = [
        librosa.resample(v.astype(np.float32), orig_sr=RATE, target_sr=LAYOUT.rate) for v in spoken
    ]
    compact, paper = LogMel(), ResNetSettings(preset="paper").log_mel
    return Sides(
        ours=lambda: [_ours(voice, compact) for voice in voices],
        peers={"librosa": lambda: [_librosa(voice, compact) for voice in voices]},
        agree=_agree,
        repeats=5,
        others={
            "szfuse, paper preset": lambda: [_ours(voice, paper) for voice in voices],
            "librosa, paper preset": lambda: [_librosa(voice, paper) for voice in voices],
        },
    )


def _ours(samples: np.ndarray, settings: LogMel) -> tuple[np.ndarray, np.ndarray]:
    images, _ = log_mel(samples, LAYOUT, settings)
    return images, cepstrum(images.mean(axis=2), MFCCS)


def _librosa(samples: np.ndarray, settings: LogMel) -> tuple[np.ndarray, np.ndarray]:
    """Decibels are taken window by window, since a batch would share one floor."""
    windows = librosa.util.frame(
        librosa.effects.preemphasis(samples, coef=settings.pre_emphasis, zi=np.float32(0)),
        frame_length=round(settings.window_seconds * LAYOUT.rate),
        hop_length=round(settings.step_seconds * LAYOUT.rate),
        axis=0,
    )
    powers = librosa.feature.melspectrogram(
        y=windows,
        sr=LAYOUT.rate,
        n_fft=settings.fft,
        hop_length=settings.hop,
        n_mels=settings.bands,
        fmax=LAYOUT.ceiling_hz,
        center=settings.centred,
    )
    images = np.array([librosa.power_to_db(one, ref=np.max, amin=1e-30) for one in powers])
    return images, librosa.feature.mfcc(S=images.mean(axis=2, keepdims=True), n_mfcc=MFCCS)[..., 0]


def _agree(ours: Result, theirs: Result, peer: str) -> None:
    for mine, other in zip(ours, theirs, strict=True):
        for found, expected in zip(mine, other, strict=True):
            np.testing.assert_allclose(found, expected, atol=0.01, err_msg=peer)
