"""Speech features against librosa and against signals whose answers are known."""

import subprocess
import sys

import librosa
import numpy as np
import pytest
import scipy.signal
import soundfile

from szfuse.config.speech import LogMel, SpeechFeatures, SpeechLayout
from szfuse.config.speech_models import ResNetSettings
from szfuse.datasets.simulated_voices import RATE, Speaker, speak
from szfuse.features.speech import log_mel, mel, summary, timbre
from szfuse.features.step import Source
from szfuse.inputs.speech.reader import read_voice

LAYOUT = SpeechLayout(rate=22050, ceiling_hz=6800)
PAPER = ResNetSettings(preset="paper").log_mel


def voice(seconds):
    rng = np.random.default_rng(0)
    return speak(Speaker.draw(True, rng), 0, seconds, rng)


def written(folder, samples):
    path = folder / f"{len(list(folder.iterdir()))}.wav"
    soundfile.write(path, samples, RATE, "FLOAT")
    return path


def described(path):
    return summary.compute(Source(path, LAYOUT), SpeechFeatures())


def librosa_images(samples, layout, settings):
    length, step = (
        round(s * layout.rate) for s in (settings.window_seconds, settings.step_seconds)
    )
    lifted = librosa.effects.preemphasis(samples.astype(float), coef=settings.pre_emphasis, zi=0)
    lifted = librosa.util.fix_length(lifted, size=max(length, len(lifted)))
    powers = librosa.feature.melspectrogram(
        y=librosa.util.frame(lifted, frame_length=length, hop_length=step, axis=0),
        sr=layout.rate,
        n_fft=settings.fft,
        hop_length=settings.hop,
        n_mels=settings.bands,
        fmax=layout.ceiling_hz,
        center=settings.centred,
    )
    return np.array([librosa.power_to_db(one, ref=np.max, amin=1e-30) for one in powers])


def assert_agrees_with_librosa(path, layout, settings):
    samples = read_voice(path, layout, {}).samples
    theirs = librosa_images(samples, layout, settings)
    ours, _ = log_mel.log_mel(samples, layout, settings)
    assert abs(ours - theirs).max() < 0.01
    stored = log_mel.compute(Source(path, layout), settings).values[:, 0]
    assert abs(stored - theirs).max() < 0.04
    mfccs = mel.cepstrum(stored.mean(axis=2, dtype=np.float32), 40)
    assert abs(mfccs - librosa.feature.mfcc(S=theirs, n_mfcc=40).mean(axis=2)).max() < 0.02


@pytest.mark.parametrize("settings", [LogMel(), PAPER, LogMel(hop=500, step_seconds=1.3)])
@pytest.mark.parametrize("seconds", [2.5, 9.1])
def test_images_and_mfccs_agree_with_librosa(tmp_path, settings, seconds):
    assert_agrees_with_librosa(written(tmp_path, voice(seconds)), LAYOUT, settings)


def test_real_voices_agree_with_librosa(real_data):
    paths = sorted((real_data / "ravdess").glob("*/*.wav"))
    assert len(paths) == 72
    layout = SpeechLayout(rate=22050, ceiling_hz=9371)
    for path in paths:
        for settings in (LogMel(), PAPER):
            assert_agrees_with_librosa(path, layout, settings)
        samples = read_voice(path, layout, {}).samples
        spectra = timbre.spectra(samples, layout, 0.97)
        ours = timbre.describe(spectra.bands, spectra.centres, 40)
        whole = LogMel(window_seconds=len(samples) / layout.rate, hop=512)
        theirs = librosa.feature.mfcc(S=librosa_images(samples, layout, whole)[0], n_mfcc=40)
        for name, values in {"mean": theirs.mean(axis=1), "sd": theirs.std(axis=1)}.items():
            assert [ours[f"mfcc_{n:02}_{name}"] for n in range(40)] == pytest.approx(
                values, abs=0.01
            )


def buzz(hertz, seconds, harmonics=range(1, 8)):
    time = np.arange(round(seconds * RATE)) / RATE
    breath = np.random.default_rng(0).normal(0, 0.01, len(time))
    return breath + 0.2 * sum(np.sin(2 * np.pi * k * hertz * time) / k for k in harmonics)


@pytest.mark.parametrize("hertz", [65, 110, 187, 263, 345, 480])
@pytest.mark.parametrize("harmonics", [range(1, 8), range(3, 8)], ids=["whole", "telephone"])
def test_the_pitch_of_a_held_vowel(tmp_path, hertz, harmonics):
    found = described(written(tmp_path, buzz(hertz, 2, harmonics))).values
    assert found["pitch_median_hz"] == pytest.approx(hertz, rel=0.01)
    assert found["pitch_range_semitones"] < 0.2


@pytest.mark.parametrize(("syllable", "pause"), [(0.16, 0.4), (0.25, 0.9)])
def test_pauses_and_speaking_rate(tmp_path, syllable, pause):
    one = buzz(150, syllable) * np.hanning(round(syllable * RATE)) ** 0.7
    phrase = np.concatenate([*[one] * 5, np.zeros(round(pause * RATE))])
    samples = np.pad(np.tile(phrase, 4), 2 * RATE)
    samples += np.random.default_rng(0).normal(0, 1e-3, len(samples))
    product = described(written(tmp_path, samples))
    seconds = 20 * syllable + 3 * pause
    assert product.notes["measures"]["reading_seconds"] == pytest.approx(seconds, abs=0.05)
    assert product.values["pause_mean_seconds"] == pytest.approx(pause, abs=0.05)
    assert product.values["pauses_per_minute"] == pytest.approx(180 / seconds, rel=0.02)
    assert product.values["syllables_per_second"] == pytest.approx(20 / seconds, rel=0.02)


def test_a_whisper_has_no_pitch_but_the_same_features(tmp_path):
    noise = np.random.default_rng(0).normal(0, 0.1, 3 * RATE)
    whisper = noise * (scipy.signal.square(np.arange(3 * RATE) / RATE * 2 * np.pi) + 1.01)
    found = described(written(tmp_path, whisper)).values
    assert np.isnan(found["pitch_median_hz"])
    assert list(found) == list(described(written(tmp_path, voice(3))).values)


@pytest.mark.parametrize("gain", [0.01, 32768])
def test_no_feature_depends_on_the_gain(tmp_path, gain):
    found = described(written(tmp_path, gain * voice(4))).values
    assert found == pytest.approx(described(written(tmp_path, voice(4))).values, rel=1e-3, abs=1e-3)


MEASURE = """
import sys
from pathlib import Path
from szfuse.config.speech import LogMel, SpeechFeatures, SpeechLayout
from szfuse.features.speech import log_mel, summary
from szfuse.features.step import Source
source = Source(Path(sys.argv[1]), SpeechLayout(rate=22050, ceiling_hz=6800))
summary.compute(source, SpeechFeatures())
images = log_mel.compute(source, LogMel.model_validate_json(sys.argv[2])).values
print(len(images), Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_an_hour_of_stereo_stays_within_2_gb(tmp_path):
    minute = np.tile(scipy.signal.resample_poly(voice(60), 3, 1)[:, None], 2)
    with soundfile.SoundFile(tmp_path / "hour.wav", "w", 48000, 2, "PCM_16") as file:
        for _ in range(60):
            file.write(minute)
    command = [sys.executable, "-c", MEASURE, tmp_path / "hour.wav", PAPER.model_dump_json()]
    windows, kilobytes = map(int, subprocess.check_output(command).split())
    (tmp_path / "hour.wav").unlink()
    print(f"Peak memory: {kilobytes / 1e6:.2f} GB")
    assert windows == 1799
    assert kilobytes < 2e6
