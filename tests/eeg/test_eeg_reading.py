"""Files as clinics save them give what a clean file gives, or the true cause."""

import json

import edfio
import mne
import numpy as np
import pytest
from eeg_inputs import CLINICAL, brain, clean, error, layout_of, said, write_edf
from scipy.io import loadmat, savemat

from szfuse.config.eeg import Cleaning, Eeg
from szfuse.errors import Unusable, UserError
from szfuse.inputs.eeg import reader, stretch
from szfuse.inputs.eeg.channels import identify, system_of
from szfuse.inputs.eeg.edf import EdfFile
from szfuse.inputs.eeg.files import side_files
from szfuse.inputs.eeg.header import Header, read_header

DATA = brain()
OLD = {"T7": "T3", "T8": "T4", "P7": "T5", "P8": "T6"}


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return clean(write_edf(tmp_path_factory.mktemp("clean") / "a.edf", DATA))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "a.edf"


def samples(path, **options):
    layout = layout_of(path, cleaning={"min_seconds": 0.1}, **options)
    brief = Cleaning(min_seconds=0.1, window_seconds=0.5)
    return reader.read_recording(path, options, layout, brief)


@pytest.mark.parametrize("style", ["EEG {}-REF", "{}-LE", "{}.", "EEG {}-A1", " {} - AVG", "{}:M2"])
def test_labels_of_any_style_and_order_give_the_same_windows(file, expected, style):
    order = np.random.default_rng(0).permutation(19)
    labels = [style.format(OLD.get(CLINICAL[row], CLINICAL[row]).upper()) for row in order]
    found = clean(write_edf(file, DATA[order], labels))
    assert layout_of(file).channels == tuple(CLINICAL)
    np.testing.assert_array_equal(found.values, expected.values)


@pytest.mark.parametrize(
    "reference",
    ["RF", "CLE", "LER", "AA", "Org", "0V", "VREF", "AVR", "LM", "(A1+A2)", "LinkedEars"],
)
def test_each_recorders_name_for_its_reference_is_dropped(reference):
    channels = identify([f"EEG {name}-{reference}" for name in CLINICAL], {})
    assert [channel.name for channel in channels] == CLINICAL


def test_a_bipolar_channel_is_never_its_first_electrode(file):
    write_edf(file, DATA[:4], ["FP1-F7", "F7-T3", "EEG Fp2-F8", "T3-T5"])
    assert layout_of(file).channels == ("Fp1-F7", "Fp2-F8", "F7-T7", "T7-P7")
    assert "Kept the recorded reference" in said(clean(file))
    referential = layout_of(write_edf(file.with_name("b.edf"), DATA))
    with pytest.raises(Unusable, match="bipolar"):
        clean(file, referential)


@pytest.mark.parametrize(
    ("labels", "system", "first"),
    [
        ([f"{bundle}{n}" for bundle in "CABD" for n in range(1, 33)], "numbered", "C1"),
        ([*(f"E{n}" for n in range(1, 129)), "Cz"], "numbered", "E1"),
        (["EEG 001", "EEG 002"], "numbered", "Ch1"),
        ([*(f"F{n}" for n in (1, 2, 3, 4, 5, 6, 7, 8, 11, 12)), "Cz"], "10-20", "F1"),
        ([*CLINICAL, *(f"EEG {n}-REF" for n in range(20, 60))], "10-20", "Fp1"),
        (["Fp1-Cz", "Fp2-Cz", "O1-Cz", "O2-Cz"], "10-20", "Fp1"),
    ],
)
def test_labels_are_told_by_their_company(labels, system, first):
    channels = identify(labels, {})
    assert (system_of(channels), channels[0].name) == (system, first)


def test_unknown_labels_are_refused_until_renamed(file, expected):
    labels = [f"lead {chr(97 + row)}" for row in range(19)]
    with pytest.raises(Unusable, match=r"eeg\.rename"):
        read_header(write_edf(file, DATA, labels), {})
    found = clean(file, rename=dict(zip(labels, CLINICAL, strict=True)))
    np.testing.assert_array_equal(found.values, expected.values)


def test_a_repeated_label_is_reported(file):
    layout = layout_of(write_edf(file, DATA))
    write_edf(file, [*DATA, DATA[0]], [*CLINICAL, "T3"])
    assert "T7 appears twice" in said(clean(file))
    with pytest.raises(Unusable, match="T7 appears twice"):
        clean(file, layout)


def test_other_signals_touch_neither_the_rate_nor_the_reference(file, expected):
    noise = np.random.default_rng(1).normal(0, 500, (4, 20 * 1024))
    extra = [noise[0], noise[1, :20], noise[2, :2560], noise[3, :2560]]
    write_edf(file, [*DATA, *extra], [*CLINICAL, "EEG EKG1-REF", "Photic", "Status", "EEG A1-REF"])
    assert read_header(file, {})["rate"] == 128
    np.testing.assert_array_equal(clean(file).values, expected.values)


def test_a_scalp_channel_at_a_higher_rate_is_brought_down(file, expected):
    write_edf(file, [*DATA[:-1], brain(rate=256)[-1]])
    assert error(clean(file).values, expected.values) < 0.01


@pytest.mark.parametrize(
    ("unit", "microvolts"),
    [
        *((unit, 1) for unit in (b"uv", b"UV", b"\xb5V", "µV".encode(), "μV".encode(), b"microV")),
        (b"\x83\xcaV", 1),
        (b"uV\0\0", 1),
        (b"mv", 1e3),
        (b"V", 1e6),
        (b"Volts", 1e6),
        (b"nV", 1e-3),
    ],
)
def test_the_usual_spellings_of_units_are_read(file, expected, unit, microvolts):
    limit = 3200 / microvolts
    write_edf(file, DATA / microvolts, unit=unit, limit=int(limit) if limit > 10 else limit)
    assert error(clean(file).values, expected.values) < 1e-4


@pytest.mark.parametrize("unit", [b"", b"counts"])
def test_only_a_blank_or_unknown_unit_needs_the_setting(file, expected, unit):
    with pytest.raises(UserError, match=r"a\.edf.*eeg\.unit") as raised:
        read_header(write_edf(file, DATA, unit=unit), {})
    assert not isinstance(raised.value, Unusable)
    np.testing.assert_array_equal(clean(file, unit="uV").values, expected.values)
    np.testing.assert_array_equal(clean(write_edf(file, DATA), unit="mV").values, expected.values)
    by_site = Eeg(files="{id}", unit={"north": "mV"})
    assert [by_site.reading_options(site, {}) for site in ("north", "south")] == [
        {"unit": "mV"},
        {},
    ]


def test_no_filter_or_window_crosses_a_pause(file):
    data = brain(30) + np.where(np.arange(30 * 128) < 15 * 128, 0, 100) * np.arange(19)[:, None]
    found = clean(write_edf(file, data, onsets=[*range(15), *range(100, 115)]))
    halves = [clean(write_edf(file, half)).values for half in np.split(data, 2, axis=1)]
    np.testing.assert_allclose(found.values, np.concatenate(halves), atol=1e-4)
    assert found.notes["starts"] == [*range(0, 14, 2), *range(15, 29, 2)]


@pytest.mark.parametrize(
    "fault",
    [
        {"annotation": "Augen geöffnet".encode("latin-1")},
        {"date": "00.00.00"},
        {"date": "yy.mm.dd"},
        {"onsets": np.arange(20) + 0.25},
        {"patient": "MCH-0234567 F 02-MAY-1951 Haagse_Harriët weight=a=b"},
        {"filters": "HP:16Hz Rectification LP:0.7Hz"},
    ],
)
def test_harmless_oddities_change_nothing(file, expected, fault, capfd, caplog):
    found = clean(write_edf(file, DATA, **fault))
    np.testing.assert_array_equal(found.values, expected.values)
    everything = json.dumps([found.notes, read_header(file, {})]) + str(capfd.readouterr())
    assert not any(private in everything + caplog.text for private in ("Haagse", "1951", "MCH"))


def test_placeholder_channels_load(file, expected):
    write_edf(file, [*DATA, DATA[0]], [*CLINICAL, "-"], placeholders=["-"])
    np.testing.assert_array_equal(clean(file).values, expected.values)
    assert clean(write_edf(file, DATA, placeholders=["C3"])).notes["bad_channels"] == ["C3"]


def test_a_file_cut_short_keeps_its_whole_records_and_reports_the_loss(file):
    whole = clean(write_edf(file, DATA[:, : 14 * 128]))
    file.write_bytes(write_edf(file, DATA).read_bytes()[: -(5 * 19 * 256 + 100)])
    found = clean(file)
    np.testing.assert_array_equal(found.values, whole.values)
    assert "6 s of 20 s are lost" in said(found)


def test_bdf_is_read_as_bdf_whatever_its_name(file, expected):
    assert error(clean(write_edf(file, DATA, bdf=True)).values, expected.values) < 0.005


@pytest.mark.parametrize("padding", [1, 2, 40, 127, 300])
def test_padding_is_no_signal(file, padding):
    data = brain(20) + 100 * np.arange(5, 24)[:, None]
    whole = clean(write_edf(file, data))
    data[:, -padding:] = 0
    found = clean(write_edf(file, data))
    assert found.notes["measures"]["rejected_share"] == 0
    assert len(found.values) == (20 * 128 - padding) // 256
    assert error(found.values, whole.values[: len(found.values)]) < 0.05


def test_the_fingerprint_follows_the_signal_and_not_the_header(file, expected):
    content = write_edf(file, DATA[::-1], patient="someone else", date="03.04.05").read_bytes()
    file.write_bytes(content.replace(b"-3200   ", b"-1000   ").replace(b"uV      ", b"mV      "))
    assert clean(file).notes["fingerprint"] == expected.notes["fingerprint"]
    assert (
        clean(write_edf(file, brain(seed=1))).notes["fingerprint"] != expected.notes["fingerprint"]
    )


@pytest.mark.parametrize(
    ("suffix", "sides"), [(".vhdr", [".eeg", ".vmrk"]), (".set", []), (".fif", []), (".fif.gz", [])]
)
def test_other_formats_give_what_edf_gives(tmp_path, expected, suffix, sides):
    raw = mne.io.RawArray(DATA * 1e-6, mne.create_info(CLINICAL, 128, "eeg"), verbose="error")
    path = tmp_path / f"a{suffix}"
    (raw.save if "fif" in suffix else raw.export)(path, verbose="error")
    assert error(clean(path).values, expected.values) < 0.005
    assert sorted(side.suffix for side in side_files(path)) == sides
    if sides:
        path.with_suffix(".eeg").unlink()
        with pytest.raises(Unusable, match="is missing"):
            read_header(path, {})
    path.write_bytes(b"Jane Doe" * 100)
    with pytest.raises(Unusable, match="damaged") as raised:
        read_header(path, {})
    assert "Jane" not in str(raised.value)


def test_files_with_side_files_load_through_links_into_a_cache(tmp_path, expected):
    raw = mne.io.RawArray(DATA * 1e-6, mne.create_info(CLINICAL, 128, "eeg"), verbose="error")
    raw.export(tmp_path / "a.vhdr", verbose="error")
    raw.export(tmp_path / "a.set", verbose="error")
    fields = {k: v for k, v in loadmat(tmp_path / "a.set").items() if not k.startswith("__")}
    fields["data"].T.astype("<f4").tofile(tmp_path / "a.fdt")
    savemat(tmp_path / "a.set", fields | {"data": "a.fdt"}, appendmat=False)
    (tmp_path / "cache").mkdir()
    for number, path in enumerate(sorted(tmp_path.glob("a.*"))):
        path.symlink_to(path.rename(tmp_path / "cache" / str(number)))
    for name in ("a.vhdr", "a.set"):
        assert error(clean(tmp_path / name).values, expected.values) < 0.005
    assert side_files(tmp_path / "a.set") == [tmp_path / "a.fdt"]


def test_marks_in_a_fif_file_are_honoured(tmp_path):
    raw = mne.io.RawArray(DATA * 1e-6, mne.create_info(CLINICAL, 128, "eeg"), 640, verbose="error")
    raw.set_annotations(mne.Annotations([5, 13], [1, 0], ["BAD_move", "boundary"]))
    raw.info["bads"] = ["Pz"]
    raw.save(tmp_path / "a.fif", verbose="error")
    notes = clean(tmp_path / "a.fif").notes
    assert (notes["starts"], notes["bad_channels"]) == ([0, 2, 6, 8, 10, 13, 15, 17], ["Pz"])


def test_the_parts_of_split_files_are_side_files(tmp_path):
    for name in ("a.fif", "a-1.fif", "a-2.fif", "b_split-01.fif", "b_split-02.fif", "c.fdt"):
        (tmp_path / name).touch()
    found = [
        [s.name for s in side_files(tmp_path / n)] for n in ("a.fif", "b_split-01.fif", "c.set")
    ]
    assert found == [["a-1.fif", "a-2.fif"], ["b_split-02.fif"], ["c.fdt"]]


def test_a_damaged_header_never_gives_a_traceback(file):
    content = write_edf(file, DATA[:4, : 12 * 128], CLINICAL[:4]).read_bytes()
    rng = np.random.default_rng(0)
    numbers = [*range(236, 256), *range(256 + 4 * 104, 256 + 4 * 136), *range(1120, 1152)]
    outcomes = set()
    for trial in range(150):
        damaged = bytearray(content[: rng.integers(1400) if trial < 20 else None].ljust(1))
        for at in rng.choice(numbers, 2) % len(damaged):
            damaged[at] = rng.choice(list(b"0159-.e \0\xff"))
        file.write_bytes(damaged)
        try:
            outcomes.add(bool(np.isfinite(clean(file).values).all()))
        except UserError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_a_huge_recording_is_refused_with_the_remedy(file, expected, monkeypatch):
    monkeypatch.setattr(stretch, "MAX_SAMPLES", 19 * 128 * 20)
    monkeypatch.setattr(reader, "BLOCK_SAMPLES", 19 * 300)
    write_edf(file, np.hstack([brain(3, seed=1), DATA, brain(5, seed=2)]))
    with pytest.raises(UserError, match=r"no recording can be used.*max_seconds` to 20"):
        layout_of(file)
    with pytest.raises(Unusable, match="max_seconds` to 20"):
        clean(file, layout_of(file, cleaning={"max_seconds": 20}))
    found = clean(file, cleaning={"skip_seconds": 3, "max_seconds": 20})
    np.testing.assert_array_equal(found.values, expected.values)
    assert found.notes["starts"][0] == 3


REFUSED = {
    "SC4001EC-Hypnogram.edf": "annotations and no signals",
    "test_stim_channel.edf": "no label names a scalp electrode",
    "test_uneven_samp.edf": "no label names a scalp electrode",
    "test_generator.bdf": "no label names a scalp electrode",
}


def second_reader(path):
    read = edfio.read_edf if path.suffix == ".edf" else edfio.read_bdf
    return [signal.data for signal in read(path).signals]


def test_files_of_other_writers_agree_with_a_second_reader(real_data):
    paths = sorted((real_data / "formats" / "edf").glob("*/*"))
    assert len(paths) == 13
    for path in paths:
        if path.name in REFUSED:
            with pytest.raises(Unusable, match=REFUSED[path.name]):
                read_header(path, {})
            continue
        header, found, traces = Header(path, {}), samples(path), second_reader(path)
        stored = [t for t in range(len(header.file.tracks)) if t not in header.file.annotations]
        for name, trace in zip(found.names, found.data, strict=False):
            expected = traces[stored.index(header.scalp[name])]
            np.testing.assert_allclose(trace, expected, rtol=1e-6, atol=1e-4, err_msg=path.name)
    uneven = real_data / "formats" / "edf" / "mne" / "test_uneven_samp.edf"
    for track, trace in enumerate(second_reader(uneven)):
        np.testing.assert_allclose(
            EdfFile(uneven).read([track], 0, len(trace))[0], trace, atol=1e-9
        )


def test_a_real_brainvision_file_loads(real_data):
    (path,) = (real_data / "formats" / "bids").rglob("*.vhdr")
    found = samples(path)
    stored = np.fromfile(path.with_suffix(".eeg"), "<i2").reshape(-1, 69)
    np.testing.assert_allclose(found.data[found.names.index("Fp2")], stored[:, 1] * 0.1, rtol=1e-6)
    assert len(side_files(path)) == 2
