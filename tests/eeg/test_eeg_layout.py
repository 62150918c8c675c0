"""One rate, band and list of channels for a cohort of mixed recorders."""

import numpy as np
import pytest
from eeg_inputs import CLINICAL, band_power, brain, clean, error, layout_of, write_edf

from szfuse.config.eeg import Eeg
from szfuse.errors import Unusable, UserError
from szfuse.inputs.eeg.header import read_header
from szfuse.inputs.eeg.layout import settle

DENSE = [*CLINICAL, *(f"{row}{n}" for row in ("AF", "FC", "CP", "PO") for n in range(1, 7))]


def header(channels=CLINICAL, rate=256, band=None, seconds=60, system="10-20"):
    offer = {"rate": rate, "seconds": seconds, "band": band or [0, 0.4 * rate]}
    return offer | {"system": system, "channels": channels, "ears": ["A1"]}


def settled(headers, **settings):
    return settle(headers, Eeg(files="{id}", **settings))


def test_mixed_rates_and_mains_leave_no_mark_of_the_site(tmp_path):
    paths = []
    for rate, mains in ((100, 50), (128, 60), (250, 50), (512, 60)):
        hum = np.outer(np.arange(19), 5 * np.cos(2 * np.pi * mains * np.arange(20 * rate) / rate))
        paths.append(write_edf(tmp_path / f"{rate}.edf", brain(rate=rate) + hum, rate=rate))
    layout = layout_of(*paths)
    assert (layout.rate, layout.band) == (100, (0.5, 40))
    first, *others = (clean(path, layout).values[1:-1] for path in paths)
    assert max(error(other, first) for other in others) < 0.05
    for other in others:
        np.testing.assert_allclose(
            band_power(other, 30, 40, 100), band_power(first, 30, 40, 100), 0.02
        )


@pytest.mark.parametrize(
    ("text", "band"),
    [
        ("HP:5Hz LP:30Hz", (5, 30)),
        ("HP: 1,6 Hz; LP: 35 Hz; N: 50", (1.6, 35)),
        ("HP:0.1s LP:1kHz", (1.592, 45)),
        ("TC=0.1 HF=40", (1.592, 40)),
        ("HP:DC LP:0 NaN", (0.5, 45)),
        ("HP:3e-02Hz LP:70Hz", (0.5, 45)),
        ("HighPass: 5 Hz, Low-pass: 30 Hz", (5, 30)),
        ("Low cut=5Hz High cut=30Hz", (5, 30)),
    ],
)
def test_the_common_band_follows_the_filters_in_headers(tmp_path, text, band):
    plain = write_edf(tmp_path / "a.edf", brain())
    filtered = write_edf(tmp_path / "b.edf", brain(), filters=text)
    assert layout_of(*[plain] * 20, filtered).band == band


@pytest.mark.parametrize(
    "odd",
    [
        header(CLINICAL[:3]),
        header(rate=32),
        header(band=[0, 15]),
        header(band=[16, 100]),
        header(CLINICAL[:17], rate=100, seconds=2),
        header(["Fp1-F7"], system="bipolar"),
    ],
)
@pytest.mark.parametrize("others", [2, 30])
def test_one_poor_recording_does_not_shrink_the_study(odd, others):
    assert settled([odd, *[header()] * others]) == settled([header()])


def test_ordinary_differences_and_whole_sites_do():
    assert settled([header(), *[header(DENSE)] * 30]).channels == tuple(CLINICAL)
    assert settled([header(CLINICAL[1:]), *[header()] * 30]).channels == tuple(CLINICAL[1:])
    layout = settled([header(CLINICAL[:8], rate=64), header()] * 5)
    assert (len(layout.channels), layout.rate, layout.band) == (8, 64, (0.5, 25.6))


def test_wishes_are_granted_as_far_as_the_files_allow():
    layout = settled([header()], rate=512, band=(1, 50), channels=["o1", "T3", "A1", "EEG FP1"])
    assert (layout.rate, layout.band, layout.channels) == (256, (1, 50), ("Fp1", "T7", "O1", "A1"))
    assert settled([header()], band=(1, 80)).rate == 200
    with pytest.raises(UserError, match="Did you mean 'Cz'"):
        settled([header()], channels=["Czz"])
    with pytest.raises(UserError, match="no channel in common"):
        settled([header(["Cz"]), header(["Pz"])])
    with pytest.raises(UserError, match="no band"):
        settled([header()], band=(110, 120))


def test_the_order_of_the_files_does_not_count():
    rng = np.random.default_rng(0)
    for _ in range(30):
        headers = [
            header([c for c in DENSE if rng.random() > 0.02], rate=int(rng.choice([50, 128, 500])))
            for _ in range(12)
        ]
        assert settled(headers) == settled(headers[::-1])


def test_a_new_recording_must_supply_a_saved_layout(tmp_path):
    layout, path, data = settled([header()]), tmp_path / "new.edf", brain()
    with pytest.raises(Unusable, match=r"lacks 1 of the study's channels \(Fp1\)"):
        clean(write_edf(path, data[1:], CLINICAL[1:]), layout)
    assert clean(path, layout, cleaning={"interpolate_missing": True}).values.shape == (10, 19, 256)
    with pytest.raises(Unusable, match=r"rate \(100 Hz\)"):
        clean(write_edf(path, brain(rate=100), rate=100), layout)
    with pytest.raises(Unusable, match="leave 5 to 30 Hz"):
        clean(write_edf(path, data, filters="HP:5Hz LP:30Hz"), layout)
    write_edf(path, brain(rate=500, names=DENSE), DENSE, 500)
    assert len(read_header(path, {})["channels"]) == 43
    assert clean(path, layout).values.shape == (10, 19, 256)
