import pandas as pd
import pytest

from szfuse.config.tables import TableFile
from szfuse.errors import UserError
from szfuse.inputs.scales import check_scales
from szfuse.inputs.tables.reader import read_table


@pytest.mark.parametrize(
    ("heading", "low", "high"),
    [
        ("PANSS_P3", 1, 7),
        ("panss.g16", 1, 7),
        ("panss_item_9", 1, 7),
        ("panss_12", 1, 7),
        ("PANSS positive", 7, 49),
        ("panss_neg_total", 7, 49),
        ("panss_general", 16, 112),
        ("panss", 30, 210),
        ("PANSS Total Score", 30, 210),
        ("panss_total_week4", 30, 210),
        ("bprs_q18", 1, 7),
        ("BPRST18", 16, 168),
        ("bprs_total", 16, 168),
        ("GAF", 0, 100),
        ("madrs_10", 0, 6),
        ("MADRS", 0, 60),
    ],
)
def test_a_scale_holds_its_range_and_no_more(heading, low, high):
    check_scales(pd.DataFrame({heading: [low, None, high]}), "clinic.csv")
    for wrong in (low - 1, high + 1):
        with pytest.raises(UserError, match=f"clinic.csv: row 9, column '{heading}': {wrong} is"):
            check_scales(pd.DataFrame({heading: [low, wrong]}, index=[2, 9]), "clinic.csv")


def test_derived_and_unrelated_columns_are_left_alone():
    headings = ["panss_change", "panss_total_z", "gaf_rescaled", "gaffer", "P3", "N1", "total"]
    check_scales(pd.DataFrame(-1.5, index=[2], columns=headings).assign(panss_rater="x"), "erp.csv")


def test_bare_headings_count_where_the_file_or_the_other_items_name_the_scale():
    with pytest.raises(UserError, match="PANSS total"):
        check_scales(pd.DataFrame({"total": [29]}), "scales/PANSS.xlsx")
    items = pd.DataFrame(1, index=[2], columns=[f"{g}{n}" for g in "PN" for n in range(1, 8)])
    with pytest.raises(UserError, match="'N4': 9 is outside 1 to 7"):
        check_scales(items.assign(N4=9), "clinic.csv")


def test_real_scales_pass_and_a_slip_in_them_does_not(real_data):
    folder = real_data / "ds003944" / "phenotype"
    tables = {
        path.name: read_table(folder, TableFile(file=path.name), "participant_id")
        for path in folder.glob("*.tsv")
        if path.name != "sfs.tsv"  # its first column mixes words and numbers
    }
    for name, table in tables.items():
        check_scales(table, name)
    with pytest.raises(UserError, match="bprs_q4"):
        check_scales(tables["bprs.tsv"].assign(bprs_q4=9), "bprs.tsv")
