import unicodedata

import pytest

from szfuse.errors import UserError
from szfuse.inputs.patterns import find_recordings, list_files


@pytest.mark.parametrize(
    "pattern, file, expected",
    [
        ("eeg/{id}.edf", "EEG/p1.EDF", ("p1", None, None)),
        ("{id}_{task}.wav", "p1_b_Happy.wav", ("p1_b", "happy", None)),
        ("{id}_{task}.wav", "p1_read_aloud.wav", ("p1", "read_aloud", None)),
        ("{id}*.edf", "p1 (copy).edf", ("p1", None, None)),
        ("{id}*.edf", "p17.edf", ("p17", None, None)),
        ("{id}_{date}.edf", "p1_20250403.edf", ("p1", None, "2025-04-03")),
        ("rest {raw}/{id}.edf", "rest {raw}/p1.edf", ("p1", None, None)),
        ("{id}.edf", unicodedata.normalize("NFD", "zoé.edf"), ("zoé", None, None)),
        (
            "{id}/**/{id}_*task-{task}_*.vhdr",
            "p1/ses-a/eeg/p1_ses-a_task-rest_run-1_eeg.vhdr",
            ("p1", "rest", None),
        ),
    ],
)
def test_a_file_gives_its_person_task_and_date(pattern, file, expected):
    (found,) = find_recordings([file], pattern, ["p1", "p1_b", "zoé"])
    assert found[:3] == expected


def test_hidden_files_and_loops_of_links_are_passed_over(tmp_path):
    for name in ("p01.wav", "._p01.wav", "__MACOSX/p01.wav", "~$people.xlsx"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "loop").symlink_to(tmp_path)
    assert list_files(tmp_path) == ["p01.wav"]


def test_an_impossible_date_is_named():
    with pytest.raises(UserError, match="no real date"):
        find_recordings(["p1_03042025.edf"], "{id}_{date}.edf", ["p1"])


def test_a_name_that_fits_two_people_is_refused():
    ids = ["2", "7", "b", "a_b"]
    with pytest.raises(UserError, match="could be of '2' or of '7'"):
        find_recordings(["visit2_7.edf"], "**/*{id}*.edf", ids)
    assert find_recordings(["visit2_7.edf"], "visit*_{id}.edf", ids)[0].id == "7"
    found = find_recordings(["visit2_2.edf", "x_a_b_y.edf"], "*{id}*.edf", ids)
    assert [match.id for match in found] == ["2", "a_b"]
