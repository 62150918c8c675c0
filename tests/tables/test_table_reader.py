"""Tables as people save them give the clean file's result, or a message."""

import csv
import random
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from szfuse.config.tables import TableFile
from szfuse.errors import UserError
from szfuse.inputs import sizes
from szfuse.inputs.tables import cells
from szfuse.inputs.tables.ids import near_match
from szfuse.inputs.tables.reader import read_table

CLEAN = "id,age,drug,seen\n007,21.5,None,2025-04-23\n010,30,clozapine,2025-04-03\n7,,n/a,\n"
EXPECTED = pd.DataFrame(
    {
        "id": ["007", "010", "7"],
        "age": [21.5, 30, np.nan],
        "drug": ["None", "clozapine", None],
        "seen": np.array(["2025-04-23", "2025-04-03", "NaT"], "datetime64[ns]"),
    }
)
SEMICOLONS = CLEAN.replace(",", ";").replace("21.5", "21,5")
SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": SEMICOLONS,
    "quoted decimal commas": CLEAN.replace("21.5", '"21,5"'),
    "title and empty rows": 'Export of "ward 3", May\n\n' + CLEAN.replace("\n", "\n,,,\n\n"),
    "separator hint": "sep=;\n" + SEMICOLONS,
    "trailing comma on data rows": CLEAN.replace("\n", ",\n").replace("seen,", "seen"),
    "trailing comma everywhere": CLEAN.replace("\n", ",\n"),
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "spaces": CLEAN.replace(",", " , ").replace("30", "30\u00a0"),
    "capital headings": CLEAN.replace("id,", "ID,").replace("seen", "Seen"),
    "header again": CLEAN.replace("010", "id,age,drug,seen\n010"),
    "pandas index": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "day first": CLEAN.replace("2025-04-23", "23/04/2025").replace("2025-04-03", "03/04/2025"),
    "month first": CLEAN.replace("2025-04-23", "4/23/25").replace("2025-04-03", "4/3/25 9:00 PM"),
    "month names": CLEAN.replace("2025-04-23", "23-Apr-25").replace(
        "2025-04-03", '"April 3, 2025"'
    ),
    "times and zones": CLEAN.replace("-23", "-23T23:30:00-05:00").replace("-03", "-03 01:00"),
    "a full stop for missing": CLEAN.replace("7,,", "7,.,"),
}


@pytest.fixture
def read(tmp_path):
    def run(content, settings=None, name="table.csv", **options):
        if content is not None:
            (tmp_path / name).write_bytes(
                content if isinstance(content, bytes) else content.encode()
            )
        return read_table(tmp_path, TableFile(file=name, **settings or {}), "id", **options)

    return run


def assert_clean(frame):
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), EXPECTED)


def workbook(path, **sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_form_reads_as_the_clean_file(read, form):
    assert_clean(read(SAVED[form], dates=["seen"]))


def test_rows_are_numbered_as_a_spreadsheet_shows_them(read):
    assert list(read('Title\n\nid,note\na,"two\nlines"\n\nb,x\n').index) == [4, 6]


def test_parquet_reads_as_the_clean_file(read, tmp_path):
    EXPECTED.set_axis([5, 2, 9]).to_parquet(tmp_path / "table.parquet")
    assert_clean(read(None, name="table.parquet", dates=["seen"]))


def test_a_workbook_with_a_title_and_mixed_dates_reads_as_the_clean_file(read, tmp_path):
    rows = [
        ["Ward 3"],
        [],
        ["id", "age", "drug", "seen"],
        [7, 21.5, "None", "23/04/2025"],
        ["010", "30", "clozapine", datetime(2025, 4, 3)],
        [7.0, None, "n/a"],
    ]
    book = workbook(tmp_path / "table.xlsx", notes=[["Read me"]], data=rows)
    book["data"]["A4"].number_format = "000"
    book.save(tmp_path / "table.xlsx")
    assert_clean(read(None, name="table.xlsx", dates=["seen"]))


def test_a_serial_number_among_a_workbooks_dates_is_named(read, tmp_path):
    workbook(tmp_path / "t.xlsx", data=[["id", "seen"], ["a", date(2025, 4, 3)], ["b", 45750]])
    with pytest.raises(UserError, match="row 3, column 'seen': '45750' is not a date"):
        read(None, name="t.xlsx", dates=["seen"])


def test_a_workbooks_true_numbers_never_lose_their_point(read, tmp_path):
    workbook(tmp_path / "t.xlsx", data=[["id", "x", "y"], ["a", 1.234, "2,5"], ["b", 2, "3,5"]])
    assert read(None, name="t.xlsx")[["x", "y"]].to_numpy().tolist() == [[1.234, 2.5], [2, 3.5]]


def test_two_likely_sheets_need_a_choice(read, tmp_path):
    workbook(tmp_path / "t.xlsx", old=[["id", "x"], ["a", 1]], new=[["id", "x"], ["a", 2]])
    with pytest.raises(UserError, match="Set 'sheet'"):
        read(None, name="t.xlsx")
    assert read(None, {"sheet": "new"}, "t.xlsx")["x"].tolist() == [2]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_character_set_is_named_and_can_be_set(read, encoding):
    content = "id\tsite\na\tZürich\n".encode(encoding)
    with pytest.raises(UserError, match="set its 'encoding'"):
        read(content)
    assert read(content, {"encoding": encoding})["site"].tolist() == ["Zürich"]


def test_a_code_is_missing_only_where_declared(read):
    content = "id,age,dose\n999,999.0,999\nb,30,Unknown\n"
    everywhere = read(content, {"missing": [999, "unknown"]})
    assert everywhere["id"].tolist() == ["999", "b"]
    assert everywhere[["age", "dose"]].isna().to_numpy().tolist() == [[True, True], [False, True]]
    by_column = read(content, {"missing": {"age": 999, "d*": "unknown"}})
    assert by_column["dose"].iloc[0] == 999 and np.isnan(by_column["age"].iloc[0])


def test_labels_and_categories_stay_as_typed(read):
    frame = read("id,label,scanner\na,01,1\nb,1.0,2\n", {"text": ["scanner"]}, text=["label"])
    assert frame[["label", "scanner"]].to_numpy().tolist() == [["01", "1"], ["1.0", "2"]]


@pytest.mark.parametrize(
    ("content", "value"),
    [
        ("id;x;y\na;1.234;2,5\n", 1234),
        ("id;x;y\na;1.234;2.5\n", 1.234),
        ("id;x;y\na;1,234;2,5\n", 1.234),
        ("id;x\na;1.234,5\n", 1234.5),
        ("id\tx\na\t1.234\n", 1.234),
        ('id,x,y\na,1.234,"1,2"\n', 1.234),
        ('id,x,y\na,"1,234",0.5\n', 1234),
        ("id,x\na,\u22121 234.5\n", -1234.5),
        ("id,x\na,85 %\n", 0.85),
        ("id;x\na;1,5E-03\n", 0.0015),
    ],
)
def test_the_table_as_a_whole_settles_the_decimal_mark(read, content, value):
    assert read(content)["x"].tolist() == [value]


def test_settings_settle_what_the_table_cannot(read):
    frame = read(
        "id;x;seen\na;1.234;03/04/2025\n", {"decimal": ",", "date_order": "mdy"}, dates=["seen"]
    )
    assert frame.iloc[0].tolist() == ["a", 1234, pd.Timestamp("2025-03-04")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,seen,diagnosis,diagnosis\na,,1,1\n", "'diagnosis' appears twice"),
        ("id,seen\na,\nb,\na,\n", "rows 2 and 4 have the same id"),
        ("id,seen,x\na,,1\n,,2\n", "row 3 has no id"),
        ("id,seen\na,03/04/2025\nb,05/04/2025\n", "could be 2025-04-03 or 2025-03-04"),
        ("id,seen\na,23/04/2025\nb,04/24/2025\n", "row 3, column 'seen'"),
        ("id,seen\na,2025-02-30\n", "is not a date"),
        ("id;seen;x\na;;1.234\n", "could be 1.234 or 1234. Set 'decimal'"),
        ("id,seen,x\na,,1\nb,,2\nc,,3o\n", "row 4, column 'x': '3o' is not a plain number"),
        ("id,seen,x\na,,1\nb,,2\nc,,inf\n", "'inf' is not a plain number"),
        ("id,seen,x\na,,85%\nb,,90\n", "'85%' is not a plain number"),
        ("id,seen,x\n" + "".join(f"{n},,{n} mg\n" for n in range(12)), "'0 mg' is not a plain"),
        ("id,seen,x\na,,1,5\n", "row 2 has 4 cells under 3 headings"),
        ("id,,seen\na,1,\n", "column 2 has values but no heading"),
        ("id,seen,x\na,,1\nb,2025-0", "cut short"),
        ('id,seen,x\na,,"open\nb,,shut\n', "row 2 has a stray quotation mark"),
        ("ids,seen\na,\n", "Did you mean 'ids'"),
        ("id,seem\na,\n", "no column 'seen'. Did you mean 'seem'"),
        ("id,seen,x\na,,1\nTotal,,1\n", "row 3, 'Total', is a summary"),
        ("id,seen\n", "no rows"),
        ("", "is empty"),
        (None, "no such file"),
    ],
)
def test_an_ambiguous_table_gets_a_message_that_names_the_file(read, content, message):
    with pytest.raises(UserError, match=f"^table.csv: .*{message}"):
        read(content, dates=["seen"])


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.xls"])
def test_a_file_of_another_kind_gets_a_message(read, name):
    with pytest.raises(UserError, match="Save"):
        read(CLEAN, name=name)


def test_an_unused_column_cannot_be_at_fault(read):
    frame = read("id,age,note\na,1,1\nb,2,2\nc,3,see chart\n", others=["age"])
    assert list(frame) == ["id", "age"]


def test_a_private_table_is_never_quoted(read):
    with pytest.raises(UserError, match="row 2, column 'seen'") as caught:
        read("id,seen\na,I heard voices\n", dates=["seen"], private=True)
    assert "voices" not in str(caught.value)


def test_a_short_year_in_front_is_not_taken_for_the_day(read):
    table = "id,seen\na,24-01-15\nb,24-02-03\n"
    with pytest.raises(UserError, match="2015-01-24 or, with the year first, 2024-01-15"):
        read(table, dates=["seen"])
    expected = [pd.Timestamp("2024-01-15"), pd.Timestamp("2024-02-03")]
    assert list(read(table, {"date_order": "ymd"}, dates=["seen"])["seen"]) == expected
    assert list(read("id,seen\na,15-01-24\nb,03-02-24\n", dates=["seen"])["seen"]) == expected


@pytest.mark.parametrize("at_once", [1, 5, 12])
def test_a_table_read_in_chunks_is_the_same(read, monkeypatch, at_once):
    monkeypatch.setattr(cells, "CELLS_AT_ONCE", at_once)
    assert_clean(read(SAVED["trailing comma on data rows"], dates=["seen"]))


@pytest.mark.parametrize("limit", ["MAX_COLUMNS", "MAX_CELLS", "size"])
def test_a_table_past_a_limit_is_refused(read, monkeypatch, limit):
    if limit == "size":
        monkeypatch.setitem(sizes.MAX_MEGABYTES, "table", 0)
    else:
        monkeypatch.setattr(cells, limit, 0)
    with pytest.raises(UserError, match="over the limit"):
        read(CLEAN)


@pytest.mark.parametrize("seed", range(12))
def test_random_tables_survive_any_dialect(read, tmp_path, seed):
    draw = random.Random(seed)
    separator, mark = draw.choice(",;\t|"), draw.choice(".,")
    spelling = draw.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y", "%Y%m%d"])
    numbers = [draw.gauss(0, 1) * 10 ** draw.randint(-8, 8) for _ in range(30)]
    days = [date(2020, 1, 1) + timedelta(draw.randrange(2000)) for _ in numbers]
    notes = ["x" + "".join(draw.choices('ab ,;|\t\n"é語', k=8)) + "x" for _ in numbers]
    with (tmp_path / "table.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, delimiter=separator, quoting=draw.choice([0, csv.QUOTE_ALL]))
        writer.writerow(["note", "id", "x", "seen"])
        for row, (note, x, day) in enumerate(zip(notes, numbers, days, strict=True)):
            writer.writerow([note, f"{row:03}", repr(x).replace(".", mark), f"{day:{spelling}}"])
    frame = read(None, dates=["seen"])
    assert frame["x"].tolist() == numbers
    assert frame["seen"].dt.date.tolist() == days
    assert frame["note"].tolist() == notes


@pytest.mark.parametrize(
    ("id", "match"),
    [("7", "007"), ("7.0", "007"), ("sub-007", "007"), ("p_1", "P01"), ("70", None), ("007", None)],
)
def test_a_near_id_is_suggested(id, match):
    assert near_match(id, ["007", "P01", "P10"]) == match


def test_public_tables_load_as_they_are(real_data):
    files = [*real_data.glob("ds003944/**/*.tsv"), real_data / "formats/bids/participants.tsv"]
    tables = [(file, "participant_id", "\t") for file in files]
    for file, heading, separator in [*tables, (real_data / "nimh/schizophrenia.csv", "id", ",")]:
        ours = read_table(file.parent, TableFile(file=file.name), heading, unique=False)
        theirs = pd.read_csv(file, sep=separator, dtype={heading: str})
        assert ours["id"].tolist() == theirs[heading].tolist()
        numbers = theirs.select_dtypes("number").drop(columns="rownames", errors="ignore")
        np.testing.assert_allclose(ours[numbers.columns], numbers)
    assert len(files) == 11
