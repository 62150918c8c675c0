"""A clinic's untidy folder, through the survey, the first step and the cohort."""

import pytest
from eeg_inputs import CLINICAL, brain, write_edf

from inprocess import PEOPLE, prepared
from szfuse.errors import UserError

STUDY = PEOPLE | {
    "site": "site",
    "eeg": {"files": "{id}_{task}.edf", "unit": {"south": "uV"}},
    "evaluation": {"folds": 2},
}


@pytest.fixture
def raw(tmp_path):
    folder = tmp_path / "raw"
    folder.mkdir()
    rows = ["participant_id\tgroup\tsite"]
    for number in range(14):
        south = number % 4 < 2
        group = "schizophrenia" if number % 2 else "control"
        rows.append(f"p{number}\t{group}\t{'south' if south else 'north'}")
        rate, unit, labels = (250, b"", CLINICAL[2:]) if south else (100, b"uv", CLINICAL)
        data = brain(12, rate, labels, seed=number)
        write_edf(folder / f"p{number}_rest.edf", data, labels, rate, unit=unit, patient="Jane_Doe")
    (folder / "participants.tsv").write_text("\n".join(rows))
    return folder


def test_mixed_sites_share_a_layout_and_poor_recordings_go_with_their_reasons(raw):
    write_edf(raw / "p0_task.edf", brain(14, seed=20))
    write_edf(raw / "p1_rest.edf", brain(12)[8:11], CLINICAL[8:11])
    write_edf(raw / "p2_rest.edf", brain(12) * 0)
    (raw / "p3_rest.edf").write_text("not EEG")
    found = prepared(raw, STUDY)
    assert found.samples.windows("eeg_windows").shape == (17, 200)
    assert len(found.samples.windows("eeg_windows")) == 11 * 6 + 7
    reasons = found.cohort.recordings.dropna(subset="reason").set_index("id")["reason"]
    assert list(reasons.index) == ["p1", "p2", "p3"]
    for reason, cause in zip(reasons, ("lacks 14", "flat", "not an EDF"), strict=True):
        assert cause in reason
    made = [file for file in raw.with_name("raw-work").rglob("*") if file.is_file()]
    assert made and not any(b"Jane" in file.read_bytes() for file in made)


def test_one_recording_under_two_ids_is_refused(raw):
    (raw / "p3_rest.edf").write_bytes((raw / "p2_rest.edf").read_bytes().replace(b"Jane", b"John"))
    with pytest.raises(UserError, match=r"(?s)p2.*p3"):
        prepared(raw, STUDY)
