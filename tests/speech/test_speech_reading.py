"""Audio files as people really save them."""

import warnings

import numpy as np
import pytest
import soundfile
import soxr
from scipy.io import wavfile

from szfuse.config.speech import LogMel, Speech, SpeechFeatures, SpeechLayout
from szfuse.datasets.simulated_voices import RATE, Speaker, speak
from szfuse.errors import Unusable, UserError
from szfuse.features.speech import log_mel, summary
from szfuse.features.step import Source
from szfuse.inputs.speech.header import read_header
from szfuse.inputs.speech.layout import settle
from szfuse.inputs.speech.reader import read_voice
from szfuse.inputs.speech.sound_file import blocks, open_sound

LAYOUT = SpeechLayout(rate=22050, ceiling_hz=6800)
SETTINGS = Speech(files="{id}.wav")


def voice(seconds=5, seed=0):
    rng = np.random.default_rng(seed)
    samples = speak(Speaker.draw(seed % 2 == 1, rng), 0, seconds, rng)
    return 0.8 * samples / abs(samples).max()


@pytest.fixture
def saved(tmp_path):
    def save(samples, rate=RATE, subtype="FLOAT", suffix="wav"):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.{suffix}"
        soundfile.write(path, samples, rate, subtype)
        return path

    return save


def decoded(path, **options):
    return read_voice(path, LAYOUT, options).samples


def described(path, layout=LAYOUT):
    return summary.compute(Source(path, layout), SpeechFeatures())


def images(path, layout=LAYOUT):
    return log_mel.compute(Source(path, layout), LogMel()).values.astype(float)


@pytest.mark.parametrize(
    ("subtype", "suffix", "tolerance"),
    [
        ("PCM_U8", "wav", 2e-2),
        ("PCM_16", "wav", 1e-4),
        ("PCM_24", "wav", 1e-6),
        ("PCM_32", "wav", 1e-6),
        ("DOUBLE", "wav", 1e-6),
        ("PCM_24", "flac", 1e-6),
    ],
)
def test_every_depth_gives_the_same_signal(saved, subtype, suffix, tolerance):
    other = decoded(saved(voice(), subtype=subtype, suffix=suffix))
    np.testing.assert_allclose(other, decoded(saved(voice())), atol=tolerance)


@pytest.mark.parametrize("rate", [22050, 44100, 48000, 96000])
def test_every_rate_gives_the_same_images(saved, rate):
    other = images(saved(soxr.resample(voice(), RATE, rate), rate))
    assert abs(other - images(saved(voice()))).max() < 0.2


@pytest.mark.parametrize("gains", [(1, 1), (1, -1), (1, 0), (0, 1), (1, 0.3), (0.5, -1, 0)])
def test_one_voice_on_several_channels_is_that_voice(saved, gains):
    hiss = np.random.default_rng(0).normal(0, 1e-5, (5 * RATE, len(gains)))
    several = images(saved(voice()[:, None] * gains + hiss))
    assert abs(several - images(saved(voice()))).mean() < 0.1


def test_two_microphones_on_one_voice_need_no_setting(saved):
    rng = np.random.default_rng(0)
    rooms = rng.normal(0, 0.02, (2, 800)) * np.exp(-np.arange(800) / 200)
    rooms[0, 0] = rooms[1, 9] = 1
    stereo = np.column_stack([np.convolve(voice(20), room) for room in rooms])
    assert np.abs(read_header(saved(stereo), {})["weights"]).tolist() == [0.5, 0.5]


@pytest.mark.parametrize("bleed", [0, 0.3])
def test_an_interviewer_on_one_side_needs_the_channel_setting(saved, bleed):
    asking = np.arange(20 * RATE) < 3 * RATE
    sides = np.column_stack([voice(20, seed=1) * asking, voice(20) * ~asking])
    sides += bleed * sides[:, ::-1]
    path = saved(sides)
    with pytest.raises(UserError, match=r"speech\.channel") as raised:
        read_header(path, {})
    assert not isinstance(raised.value, Unusable)
    options = Speech(files="{id}", channel="right").reading_options(None, {})
    np.testing.assert_array_equal(decoded(path, **options), decoded(saved(sides[:, 1])))
    assert len(decoded(path, channel="mix")) == 20 * LAYOUT.rate
    with pytest.raises(UserError, match="no channel 3"):
        read_header(path, {"channel": 3})


@pytest.mark.parametrize(
    ("cell", "channel"), [("Right ", 2), (2.0, 2), ("mix", "mix"), (float("nan"), 1), (None, 1)]
)
def test_a_column_overrides_the_channel(cell, channel):
    settings = Speech(files="{id}", channel="left", channel_column="side")
    assert settings.reading_options(None, {"side": cell}) == {"channel": channel}
    with pytest.raises(UserError, match="'side' holds 'top'"):
        settings.reading_options(None, {"side": "top"})


def with_sizes(path, riff, data):
    raw = bytearray(path.read_bytes())
    raw[4:8], raw[40:44] = riff.to_bytes(4, "little"), data.to_bytes(4, "little")
    path.write_bytes(raw)
    return path


@pytest.mark.parametrize("riff", [0, 36])
def test_a_data_size_of_zero_is_named_and_not_called_silence(saved, riff):
    with pytest.raises(Unusable, match=r"data size of 0.*interrupted.*ffmpeg"):
        read_header(with_sizes(saved(voice(), subtype="PCM_16"), riff, 0), {})


@pytest.mark.parametrize("sizes", [(8, 0), (2**32 - 1, 2**32 - 1)])
def test_the_usual_marks_of_an_unknown_size_are_recovered(saved, sizes):
    path = with_sizes(saved(voice(), subtype="PCM_16"), *sizes)
    assert described(path) == described(saved(voice(), subtype="PCM_16"))


def test_lost_audio_is_reported(saved):
    cut = saved(voice(), subtype="PCM_16")
    cut.write_bytes(cut.read_bytes()[: 44 + 5 * RATE])
    assert "holds 50% of its audio" in described(cut).notes["actions"][0]
    stale = with_sizes(saved(voice(), subtype="PCM_16"), 36 + 4 * RATE, 4 * RATE)
    assert "interrupted" in described(stale).notes["actions"][0]


@pytest.mark.parametrize("saved_at", [8000, 44100])
def test_a_telephone_among_wideband_files_is_not_given_away(saved, saved_at):
    narrow = soxr.resample(soxr.resample(voice(), RATE, 8000), 8000, saved_at)
    wide, phone = saved(voice(), subtype="PCM_16"), saved(narrow, saved_at, "PCM_16")
    layout = settle([read_header(path, {}) for path in (wide, phone)], SETTINGS)
    assert layout.ceiling_hz == 3400
    assert abs(images(wide, layout) - images(phone, layout)).mean() < 0.1
    first, second = described(wide, layout), described(phone, layout)
    assert second.values == pytest.approx(first.values, rel=0.03, abs=0.3)
    assert [p.notes["properties"]["bandwidth_hz"] for p in (first, second)] == [8000, 4000]
    with pytest.raises(Unusable, match="nothing above 4000 Hz"):
        described(phone, LAYOUT)


@pytest.mark.parametrize("hertz", [3000, 4200, 6000])
def test_a_loud_beep_is_no_edge_of_the_band(saved, hertz):
    beep = 0.5 * np.sin(2 * np.pi * hertz * np.arange(RATE) / RATE)
    assert read_header(saved(np.append(beep, 0.05 * voice())), {})["bandwidth_hz"] == RATE / 2


def test_real_voices_keep_their_band_unless_they_were_narrowed(saved, real_data):
    for path in sorted((real_data / "ravdess").glob("*/*.wav"))[::3]:
        assert read_header(path, {})["bandwidth_hz"] > 20000
        samples, rate = soundfile.read(path)
        for lower in (8000, 16000):
            narrow = soxr.resample(soxr.resample(samples, rate, lower), lower, rate)
            narrow *= 0.5 / abs(narrow).max()
            assert read_header(saved(narrow, rate, "PCM_16"), {})["bandwidth_hz"] == lower / 2


def test_a_file_too_short_to_use_does_not_lower_the_ceiling(saved):
    headers = [read_header(saved(voice()), {}), read_header(saved(voice()[:6000], 8000), {})]
    assert settle(headers, SETTINGS) == LAYOUT


@pytest.mark.parametrize(("offset", "noise"), [(0, 0), (0.3, 0), (0, 3e-5), (0, 3e-3)])
def test_silence_and_bare_noise_are_excluded(saved, offset, noise):
    samples = np.random.default_rng(0).normal(offset, noise, 5 * RATE)
    with pytest.raises(Unusable, match=r"silent|only noise"):
        described(saved(samples))


def test_silent_windows_are_not_scored(saved):
    hush = np.random.default_rng(0).normal(0, 1e-4, 12 * RATE)
    product = log_mel.compute(Source(saved(np.concatenate([voice(6), hush])), LAYOUT), LogMel())
    assert (len(product.values), product.notes["quiet_windows"]) == (3, 5)


def test_a_knock_on_the_microphone_does_not_silence_a_quiet_voice(saved):
    samples = 0.003 * voice(10)
    samples[2000:2800] = np.random.default_rng(0).uniform(-1, 1, 800)
    assert len(images(saved(samples))) == 4
    knocked, clean = described(saved(samples)).values, described(saved(voice(10))).values
    for name in ("pitch_median_hz", "syllables_per_second", "pause_share"):
        assert knocked[name] == pytest.approx(clean[name], rel=0.1)


def test_a_short_recording_is_one_padded_window_or_too_short(saved):
    (window,) = images(saved(voice(1.5)))
    assert window.shape == images(saved(voice())).shape[1:]
    assert window.max() == 0
    assert (window[..., 50:] == -80).all()
    with pytest.raises(Unusable, match=r"too short: 0\.8 s, where at least 1 s"):
        described(saved(voice(0.8)))


def test_each_window_has_its_own_decibel_floor(saved):
    loud = decoded(saved(voice(4)))
    windows, _ = log_mel.log_mel(np.concatenate([1e-4 * loud, loud]), LAYOUT, LogMel())
    np.testing.assert_allclose(windows[0], windows[2], atol=0.01)


@pytest.mark.parametrize("name", ["p 1.m4a", "p1.wav"])
def test_m4a_gets_the_conversion_command(tmp_path, name):
    (tmp_path / name).write_bytes(b"\0\0\0\x1cftypM4A \0\0\0\0M4A isommp42" + bytes(4000))
    with pytest.raises(UserError, match=r"M4A.*ffmpeg -i .*\.flac"):
        read_header(tmp_path / name, {})


def test_damaged_files_give_a_message_or_a_result(saved):
    rng = np.random.default_rng(0)
    refused = 0
    for trial in range(80):
        path = saved(voice(1.2), subtype="PCM_16", suffix=["wav", "flac"][trial % 2])
        raw = bytearray(path.read_bytes())
        raw[rng.integers(48)] = rng.integers(256)
        path.write_bytes(raw[: rng.integers(len(raw))] if trial % 5 == 0 else raw)
        try:
            assert np.isfinite(images(path)).all()
            assert np.isfinite(described(path).values["mfcc_01_mean"])
        except UserError:
            refused += 1
    assert 0 < refused < 80


def test_samples_that_are_not_numbers_are_refused(saved):
    with pytest.raises(Unusable, match="not finite"):
        described(saved(np.append(voice(), np.nan)))


def test_level_clipping_and_copies_are_noted(saved):
    clean = described(saved(voice(), subtype="PCM_16")).notes
    loud = described(saved((4 * voice()).clip(-1, 1), subtype="PCM_16")).notes
    assert clean["measures"]["clipped_share"] == 0 < loud["measures"]["clipped_share"]
    assert loud["properties"]["level_db"] > clean["properties"]["level_db"] + 6
    whole = (voice() * 2**15).astype(np.int16)
    copies = [described(saved(whole, subtype="PCM_16", suffix=s)).notes for s in ("wav", "flac")]
    assert copies[0]["fingerprint"] == copies[1]["fingerprint"] != loud["fingerprint"]


def test_other_writers_files_decode_as_scipy_does(real_data):
    paths = sorted((real_data / "formats" / "wav").glob("*.wav"))
    assert paths
    for path in paths:
        with open_sound(path) as sound:
            ours = np.concatenate(list(blocks(sound, 100)))
        if "ulaw" in path.name:  # SciPy has no mu-law, so G.711's formula stands in.
            codes = ~np.frombuffer(path.read_bytes().partition(b"data")[2][4:], np.uint8)
            codes = codes[: len(ours)].astype(int)
            sizes = ((codes & 15) * 8 + 132 << (codes >> 4 & 7)) - 132
            theirs = np.where(codes & 128, -sizes, sizes) / 2**15
        else:
            with warnings.catch_warnings(action="ignore"):
                theirs = wavfile.read(path)[1]
            if theirs.dtype.kind != "f":
                scale = 2.0 ** (8 * theirs.itemsize - 1)
                theirs = theirs / scale - (theirs.dtype.kind == "u")
        np.testing.assert_allclose(ours, theirs.reshape(ours.shape), atol=1e-7, err_msg=path.name)
        with pytest.raises(Unusable, match="too short"):
            read_header(path, {})
