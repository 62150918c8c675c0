import numpy as np
import pandas as pd
import pytest
from relapse_studies import DAY_ZERO, READY_JOURNALS, day, read, study_of, write

from szfuse.datasets import simulated_relapse
from szfuse.errors import UserError
from szfuse.inputs.visits import labels


def lay_out(folder, last_seen, visits, relapses=(), columns="id date"):
    write(folder, "participants", "id last_seen", last_seen.items())
    write(folder, "visits", columns, visits)
    write(folder, "relapses", "id date end", relapses)


def fates(found):
    rows = [*found.frame[["id", "date", "label"]].to_numpy(), *found.losses.to_numpy()]
    return {(person, (date - DAY_ZERO).days): fate for person, date, fate in rows}


def test_labels_match_a_worked_table(tmp_path):
    """The window is 30 days, and the study's last date is day 200."""
    last_seen = {"edges": 200, "ill": 200, "left": 100, "left_ill": 100, "trial": 100}
    last_seen |= {"late": 190, "stayed": 200, "unknown": None}
    relapses = [
        ("edges", 50, None),
        ("ill", 50, 70),
        ("ill", 90, None),
        ("left_ill", 90, None),
        ("trial", 100, None),
        ("late", 190, None),
    ]
    expected = {
        ("edges", 19): 0,  # the relapse is one day past the window
        ("edges", 20): 1,  # on the window's last day
        ("edges", 49): 1,
        ("edges", 50): 0,  # on the visit's day: history, not a forecast
        ("ill", 49): 1,
        ("ill", 50): labels.DURING_RELAPSE,
        ("ill", 70): labels.DURING_RELAPSE,
        ("ill", 71): 1,
        ("left", 70): 0,  # the window ends on the last day of follow-up
        ("left", 71): labels.PAST_FOLLOW_UP,
        ("left_ill", 70): 1,
        ("left_ill", 80): labels.PAST_FOLLOW_UP,  # although the relapse was seen
        ("trial", 69): 0,
        ("trial", 99): 1,  # the relapse itself ended the follow-up
        ("trial", 100): labels.PAST_FOLLOW_UP,
        ("late", 170): 1,
        ("late", 171): labels.PAST_STUDY_END,  # a stable person would be dropped here too
        ("stayed", 170): 0,
        ("stayed", 171): labels.PAST_STUDY_END,
        ("unknown", 0): labels.NO_FOLLOW_UP,
        ("stranger", 0): "visit of a person who is not in the cohort",
    }
    lay_out(tmp_path, last_seen, list(expected)[::-1], relapses)
    found = read(tmp_path, study_of(30))
    assert fates(found) == expected
    assert len(found.frame) + len(found.losses) == len(expected)
    assert found.frame.query("id == 'edges'")["days_to_relapse"].fillna(-1).tolist() == [
        31,
        30,
        1,
        -1,
    ]

    later = fates(read(tmp_path, study_of(30, target={"study_end": day(300).date()})))
    assert (later["late", 171], later["stayed", 171]) == (1, labels.PAST_FOLLOW_UP)


@pytest.mark.parametrize("seed", range(8))
def test_labels_match_a_visit_by_visit_reading_of_the_rules(tmp_path, seed):
    rng = np.random.default_rng(seed)
    window, last_seen = int(rng.integers(1, 9)), {p: int(rng.integers(10, 30)) for p in "abcdefgh"}
    visits = [(p, d) for p in last_seen for d in range(30) if rng.random() < 0.5]
    relapses = [
        (p, d, d + int(rng.integers(6)) if rng.random() < 0.5 else None)
        for p, last in last_seen.items()
        for d in range(-3, last + 1)
        if rng.random() < (0.5 if d == last else 0.1)
    ]
    lay_out(tmp_path, last_seen, visits, relapses)
    expected = {}
    for person, date in visits:
        own = [(start, end) for p, start, end in relapses if p == person]
        ended_by_relapse = any(date < start == last_seen[person] for start, _ in own)
        limit = max(last_seen.values()) if ended_by_relapse else last_seen[person]
        if date + window <= limit and not any(e is not None and s <= date <= e for s, e in own):
            expected[person, date] = int(any(date < start <= date + window for start, _ in own))
    found = fates(read(tmp_path, study_of(window)))
    assert {visit: fate for visit, fate in found.items() if fate in (0, 1)} == expected


def test_inputs_are_joined_as_of_the_visit_within_their_maximum_ages(tmp_path):
    visits = [("a", 0, 60, 7), ("a", 10, None, None), ("a", 21, None, 5), ("a", 90, 80, None)]
    visits += [("b", 91, None, None)]
    relapses = [("a", -400, None), ("a", 21, None), ("a", 21, None)]
    lay_out(tmp_path, {"a": 300, "b": 300}, visits, relapses, "id date panss_total sleep")
    entries = [
        ("a", -28, 1),
        ("a", -27, -1),
        ("a", -7, 0.2),
        ("a", -6, 0.5),
        ("a", 0, 0.7),
        ("a", 1, 0),
    ]
    write(tmp_path, "journals", "id date sentiment", entries)
    ages = {"max_age_days": 20, "column_max_age_days": {"sleep": 5}, "history_days": 70}
    tables = read(tmp_path, study_of(visits=ages, journals=READY_JOURNALS)).tables
    nan = np.nan
    expected = {
        "panss_total": [60, 60, nan, 80, nan],
        "sleep": [7, nan, 5, nan, nan],
        "panss_total_1_back": [nan, 60, 60, nan, nan],
        "sleep_1_back": [nan, 7, nan, 5, nan],
        "sleep_2_back": [nan, nan, 7, nan, nan],
        "visits_before": [0, 1, 2, 1, 0],
        "days_since_visit": [nan, 10, 11, 69, nan],
        "relapses_before": [1, 1, 2, 2, 0],
        "relapses_in_last_year": [0, 0, 1, 1, 0],
        "days_since_relapse": [400, 410, 0, 69, nan],
    }
    joined = tables["visits"].join(tables["history"])
    for column, values in expected.items():
        np.testing.assert_array_equal(joined[column], values, err_msg=column)
    np.testing.assert_allclose(tables["journals"].iloc[0], [0.1, 0.6, 0.2, nan, -1])
    assert tables["journals"].iloc[3:].isna().all(axis=None)


@pytest.mark.parametrize("change", ["delete", "alter"])
@pytest.mark.parametrize("cut", ["2021-07-01", "2021-11-15"])
def test_nothing_dated_after_a_visit_reaches_its_inputs(tmp_path, change, cut):
    rng = np.random.default_rng(0)
    simulated_relapse.write(tmp_path, 40, 1.5, rng)
    study = study_of(journals=READY_JOURNALS)

    def inputs(labelled):
        found = read(tmp_path, study, labelled)
        joined = pd.concat([found.frame[["id", "date"]], *found.tables.values()], axis=1)
        return joined[joined["date"] <= cut].set_index(["id", "date"])

    before = inputs(labelled=False)
    for name in ("visits", "relapses", "journals"):
        table = pd.read_csv(tmp_path / f"{name}.csv")
        later = table["date"] > cut
        assert later.any()
        if name == "relapses":
            table.loc[table["end"] > cut, "end"] = "2030-01-01" if change == "alter" else None
        for column in table.columns.difference(["id", "date", "end"]):
            table.loc[later, column] = rng.permutation(table.loc[later, column].to_numpy())
        table = table[~later] if change == "delete" else table
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    pd.testing.assert_frame_equal(inputs(labelled=False), before, check_exact=True)
    kept = inputs(labelled=True)
    assert len(kept) > 20
    pd.testing.assert_frame_equal(kept, before.loc[kept.index], check_exact=True)


def test_scoring_keeps_every_visit_and_tells_no_relapses_from_unknown_ones(tmp_path):
    lay_out(tmp_path, {"a": 5}, [("a", 0), ("a", 5)])
    found = read(tmp_path, study_of(), labelled=False)
    assert list(found.frame) == ["id", "date"]
    assert found.tables["history"]["relapses_before"].tolist() == [0, 0]
    (tmp_path / "relapses.csv").unlink()
    history = read(tmp_path, study_of(), labelled=False).tables["history"]
    assert history["relapses_before"].isna().tolist() == [True, True]


def test_a_spreadsheet_export_gives_the_same_samples(tmp_path):
    visits = [("007", 13, 0.5), ("007", 45, 0.25)]
    lay_out(tmp_path, {"007": 300}, visits, [("007", 40, 50)], "id date adherence")
    clean = read(tmp_path, study_of())
    (tmp_path / "visits.csv").write_text(
        "\ufeffVisits;;;\r\nid;Seen on;adherence;notes\r\n007;15/02/2024;0,25;x\r\n"
        "007;14/01/2024 09:30;0,5;y\r\n007;;;missed\r\n",
        encoding="utf-8",
    )
    (tmp_path / "relapses.csv").write_text("id,Date,End date\n007,10 Feb 2024,20 Feb 2024\n")
    messy = read(tmp_path, study_of(visits={"date": "Seen on", "drop": ["notes"]}))
    pd.testing.assert_frame_equal(messy.frame, clean.frame)
    pd.testing.assert_frame_equal(messy.tables["visits"], clean.tables["visits"])
    assert messy.losses["reason"].tolist() == ["visit without a date", labels.DURING_RELAPSE]


@pytest.mark.parametrize(
    ("file", "columns", "rows", "message"),
    [
        ("visits", "id date", [("007", 1), ("007", 2), ("007", 1)], "visits.csv: rows 2 and 4"),
        ("visits", "id date gaf", [("007", 1, 50), ("007", 2, 101)], "row 3, column 'gaf'"),
        ("relapses", "id date", [("7", 5)], "relapses.csv.*'7'.*'007'"),
        ("relapses", "id date", [("007", None)], "row 2, column 'date': the relapse has no date"),
        ("relapses", "id date end", [("007", 5, 4)], "row 2, column 'end'.*ends before"),
        ("journals", "id date sentiment", [("007", 1, 4)], "row 2, column 'sentiment'.*-1 to 1"),
        ("journals", "id date sentiment", [("007", None, 0)], "row 2.*has no date"),
    ],
)
def test_an_ambiguous_file_is_named(tmp_path, file, columns, rows, message):
    lay_out(tmp_path, {"007": 300}, [("007", 0)])
    write(tmp_path, "journals", "id date sentiment", [])
    study = study_of(journals=READY_JOURNALS)
    assert len(read(tmp_path, study).frame) == 1
    write(tmp_path, file, columns, rows)
    with pytest.raises(UserError, match=message):
        read(tmp_path, study)
