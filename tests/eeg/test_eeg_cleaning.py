"""Cleaning removes what was planted, and leaves the rest."""

import subprocess
import sys
from pathlib import Path

import mne
import numpy as np
import pytest
from eeg_inputs import CLINICAL, MSU, band_power, blinks, brain, clean, error, msu, said, write_edf
from scipy import signal

from szfuse.errors import Unusable, UserError

DATA = brain(40)
KEEP = {"reject_ratio": None}


@pytest.fixture
def cleaned(tmp_path):
    def run(data, labels=CLINICAL, **cleaning):
        path = write_edf(tmp_path / "a.edf", data, labels, limit=100_000, bdf=True)
        return clean(path, cleaning=cleaning)

    return run


def test_a_clean_recording_is_only_filtered_and_referenced(cleaned):
    found = cleaned(DATA)
    info = mne.create_info(CLINICAL, 128, "eeg")
    raw = mne.io.RawArray(DATA.copy(), info, verbose="error")
    raw.filter(0.5, 45, method="iir", verbose="error").set_eeg_reference(verbose="error")
    expected = np.stack(np.split(raw.get_data(), 20, axis=1))
    assert found.values.dtype == np.float32
    assert error(cleaned(DATA, notch=[]).values[2:-2], expected[2:-2]) < 0.002
    assert error(found.values[2:-2], expected[2:-2]) < 0.01
    assert len(found.notes["actions"]) == 2


def planted_faults(cleaned, data, names, dead, every=4.0, height=8):
    """The shares of blink and mains power that are left, and the change in posterior alpha."""
    scale = np.median(data.std(1))
    eyes = blinks(names, data.shape[1], 128, height * scale, every)
    gains = np.random.default_rng(0).uniform(0.5, 2, len(names))
    hum = np.outer(gains * scale, np.sin(2 * np.pi * 50 * np.arange(data.shape[1]) / 128))
    alive = np.array([name != dead for name in names])[:, None]
    found = cleaned((data + eyes + hum) * alive, names)
    assert found.notes["bad_channels"] == [dead]
    assert found.notes["measures"]["rejected_share"] == 0

    def as_windows(traces):
        return np.stack(np.split(traces - traces.mean(0), data.shape[1] // 256, axis=1))

    # All that differs from the recording without blinks counts as left over, lost EEG too.
    left = found.values - cleaned((data + hum) * alive, names, ica="none").values
    high_pass = signal.butter(4, 0.5, "high", fs=128, output="sos")
    blink_power = np.mean(as_windows(signal.sosfiltfilt(high_pass, eyes)) ** 2)
    posterior = [names.index(name) for name in ("P3", "Pz", "P4", "O1", "O2")]
    alpha, before = (band_power(v, 8, 13)[posterior] for v in (found.values, as_windows(data)))
    mains = band_power(found.values, 49, 51).sum() / band_power(as_windows(hum), 49, 51).sum()
    return np.mean(left**2) / blink_power, mains, np.abs(alpha / before - 1).max()


@pytest.mark.parametrize("every", [2, 4, 12])
def test_blinks_mains_and_a_dead_channel_go(cleaned, every):
    assert max(planted_faults(cleaned, DATA, CLINICAL, "C3", every)) < 0.1


@pytest.mark.parametrize("group", ["norm", "sch"])
@pytest.mark.parametrize("number", range(3))
def test_they_go_from_real_eeg(cleaned, real_data, group, number):
    assert max(planted_faults(cleaned, msu(real_data, group, number), MSU, "C3")) < 0.1


def test_an_eog_finds_blinks_on_a_numbered_cap(cleaned):
    labels, eyes = [f"E{n}" for n in range(1, 20)], blinks(CLINICAL, 40 * 128, 128, 160)
    found = cleaned([*(DATA + eyes), eyes[0] + brain(40, seed=1)[0] / 2], [*labels, "VEOG"])
    left = found.values - cleaned(DATA, labels).values
    assert np.mean(left**2) < 0.1 * np.var(eyes - eyes.mean(0))


def test_ica_fits_no_more_components_than_the_rank(cleaned):
    data = DATA + blinks(CLINICAL, 40 * 128, 128, 160)
    data[8] = (data[3] + data[13]) / 2  # interpolated by someone else
    found = cleaned(data - data.mean(0))
    assert found.notes["measures"]["ica_components"] == 17
    assert found.notes["measures"]["ica_removed"] == 1


def test_full_ica_also_removes_heart_and_muscle(cleaned):
    rng, time = np.random.default_rng(0), np.arange(40 * 128) / 128
    heart = 150 * np.exp(-(((time % 0.83 - 0.4) / 0.015) ** 2))
    fast = signal.sosfilt(signal.butter(4, 20, "high", fs=128, output="sos"), rng.normal(size=5120))
    faults = np.outer(rng.uniform(-1, 1, 19), heart) + blinks(CLINICAL, 5120, 128, 160)
    faults[7] += 80 * fast * (time % 4 < 1)
    found = cleaned([*(DATA + faults), heart], [*CLINICAL, "ECG"], ica="full", **KEEP)
    assert "1 eye, 1 heart, 1 muscle" in said(found)
    untouched = cleaned(DATA + faults, ica="none", **KEEP).values
    assert error(found.values, cleaned(DATA).values) < error(untouched, cleaned(DATA).values) / 2


@pytest.mark.parametrize(("gain", "why"), [(0, "flat"), (0.05, "too faint"), (20, "too loud")])
def test_a_bad_channel_is_rebuilt_as_mne_would(cleaned, gain, why):
    found = cleaned(DATA * np.where(np.arange(19) == 8, gain, 1)[:, None], reference="recorded")
    assert f"C3 ({why}) by spherical splines" in said(found)
    info = mne.create_info(CLINICAL, 128, "eeg")
    epochs = mne.EpochsArray(cleaned(DATA, reference="recorded").values, info, verbose="error")
    epochs.set_montage("colin27_1020").info["bads"] = ["C3"]
    assert (
        error(
            found.values[:, 8],
            epochs.interpolate_bads(origin=(0, 0, 0.04), verbose="error").get_data()[:, 8],
        )
        < 0.001
    )


def test_uneven_but_plausible_channels_stay(cleaned):
    gains = np.ones((19, 1))
    gains[[0, 17]], gains[9] = 3, 0.3
    assert cleaned(DATA * gains).notes["bad_channels"] == []


def test_numbered_caps_use_the_named_montage(cleaned):
    labels, data = [f"E{n}" for n in range(1, 20)], DATA * (np.arange(19) != 4)[:, None]
    assert "next in order" in said(cleaned(data, labels))
    assert "spherical splines" in said(cleaned(data, labels, montage="GSN-HydroCel-32"))
    with pytest.raises(UserError, match="Did you mean 'biosemi128'"):
        cleaned(data, labels, montage="biosemi-128")


@pytest.mark.parametrize("scale", [0.1, 1, 20])
def test_rejection_suits_the_scale_of_the_data(cleaned, scale):
    data = DATA.copy()
    data[12, 7 * 128 : 7 * 128 + 10] += 2000
    found = cleaned(data * scale)
    assert found.notes["starts"] == [start for start in range(0, 40, 2) if start != 6]
    assert found.notes["measures"]["spikes_per_minute"] == 3


@pytest.mark.parametrize(
    ("data", "settings", "reason"),
    [
        (DATA, {"reject_microvolts": 5}, "20 of 20 windows were rejected"),
        (DATA[:, : 9 * 128], {}, "only 9 s of signal"),
        (DATA, {"skip_seconds": 50}, "only 0 s of signal"),
        (DATA * 0 + 7, {}, "every channel is flat"),
        (DATA * (np.arange(19) > 9)[:, None], {}, "10 of 19 channels"),
        (DATA * (np.arange(5120) < 700), {}, "gaps and padding"),
    ],
)
def test_an_unusable_recording_says_why(cleaned, data, settings, reason):
    with pytest.raises(Unusable, match=reason):
        cleaned(data, **settings)


def test_ten_seconds_are_enough_whatever_the_window(cleaned):
    assert len(cleaned(DATA[:, :1280]).values) == 5
    assert len(cleaned(DATA[:, :1280], window_seconds=4).values) == 2


def test_short_gaps_are_bridged_and_long_ones_cut(tmp_path):
    data = DATA * 1e-6
    data[3, 500:504] = data[:, 1280:1408] = data[5] = np.nan
    raw = mne.io.RawArray(data, mne.create_info(CLINICAL, 128, "eeg"), verbose="error")
    raw.save(tmp_path / "a.fif", verbose="error")
    found = clean(tmp_path / "a.fif")
    assert np.isfinite(found.values).all()
    assert found.notes["starts"] == [*range(0, 10, 2), *range(11, 39, 2)]
    assert found.notes["bad_channels"] == ["F4"]
    assert "Interpolated 4 missing samples. Cut out 1 s" in said(found)


def test_duplicates_are_dropped_or_reported(cleaned):
    twice = np.hstack([DATA[:, :2560], DATA[:, 2048:2560], DATA[:, 2560:]])
    assert "4 s that repeat" in said(cleaned(twice))
    assert [len(cleaned(twice, drop_duplicates=drop).values) for drop in (True, False)] == [20, 22]
    assert len(cleaned(np.tile(DATA[:, :128], 20)).values) == 10
    assert "copies of each other: Fp1, O2" in said(cleaned([*DATA[:-1], DATA[0]]))


def test_overlap_and_the_most_windows(cleaned):
    plain, overlapping = cleaned(DATA), cleaned(DATA, overlap=0.5)
    np.testing.assert_array_equal(overlapping.values[::2], plain.values)
    assert overlapping.notes["measures"]["usable_seconds"] == 40
    assert cleaned(DATA, max_windows=3).notes["starts"] == [0, 20, 38]


def test_linked_ears_as_the_reference(cleaned):
    ear = brain(40, seed=1)[0]
    found = cleaned([*DATA, 0 * ear, 2 * ear], [*CLINICAL, "A1", "A2"], reference=["a1", "A2"])
    assert error(found.values, cleaned(DATA - ear, reference="recorded").values) < 0.001


def test_one_electrode_as_the_reference(cleaned):
    found = cleaned(DATA, reference="Cz").values
    recorded = cleaned(DATA, reference="recorded").values
    np.testing.assert_allclose(found, recorded - recorded[:, 9:10], atol=1e-4)


def test_power_above_the_band_is_noted_before_it_is_filtered_away(cleaned):
    noise = np.random.default_rng(0).normal(size=DATA.shape)
    quiet, loud = (cleaned(DATA + gain * noise).notes["properties"] for gain in (0.2, 2))
    assert loud["above_band_db"] - quiet["above_band_db"] == pytest.approx(20, abs=0.1)
    assert quiet["level_db"] == pytest.approx(10 * np.log10(400), abs=0.5)


HOUR = """
import sys
from pathlib import Path
from eeg_inputs import clean
notes = clean(Path(sys.argv[1])).notes
assert notes["measures"]["ica_removed"] and notes["measures"]["usable_seconds"] > 3500, notes
print(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_an_hour_of_64_channels_at_1_khz_needs_under_3_gb(tmp_path):
    names = mne.channels.make_standard_montage("biosemi64").ch_names
    rng, path = np.random.default_rng(0), tmp_path / "hour.edf"
    eyes = blinks(names, 60_000, 1000, 200)
    head = write_edf(path, eyes, names, 1000).read_bytes()[: 256 * 65]
    with path.open("wb") as file:
        file.write(head[:236] + b"3600    " + head[244:])
        for _ in range(60):
            minute = (10 * eyes + rng.integers(-500, 500, eyes.shape)).astype("<i2")
            file.write(minute.reshape(64, 60, 1000).swapaxes(0, 1).tobytes())
    command = [sys.executable, "-c", HOUR, path]
    done = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True)
    print(f"peak {int(done.stdout) / 1e6:.2f} GB")
    assert int(done.stdout) * 1024 < 3e9
