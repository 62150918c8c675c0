"""Tables from raw files to predictions."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from inprocess import PEOPLE, TABLES, prepared
from szfuse.datasets import simulated_tables
from szfuse.errors import UserError


def write_study(raw, people=40, effect=2.0):
    ids = [f"{number:03}" for number in range(people)]
    table = pd.DataFrame({"id": ids, "label": np.arange(people) % 2, "age": 30})
    simulated_tables.write(raw, table, effect, np.random.default_rng(0))
    groups = np.where(table["label"], "schizophrenia", "stable")
    listed = pd.DataFrame({"participant_id": ids, "group": groups})
    listed.to_csv(raw / "participants.tsv", sep="\t", index=False)
    return raw


def scores(raw, study, kind="logistic", settings=None):
    run = prepared(raw, study, kind, settings)
    return pd.Series(run.cross_validate(), run.samples.frame["id"]).sort_index()


@pytest.mark.parametrize(
    ("kind", "settings"), [("svm", {"select": 20}), ("random_forest", {"trees": 10})]
)
def test_reordering_rows_columns_or_files_changes_no_prediction(tmp_path, kind, settings):
    clean, mixed = write_study(tmp_path / "clean"), write_study(tmp_path / "mixed")
    for seed, (name, mark) in enumerate(
        {"participants.tsv": "\t", "fnc.csv": ",", "sbm.csv": ","}.items()
    ):
        table = pd.read_csv(mixed / name, sep=mark, dtype=str).sample(frac=1, random_state=seed)
        table = table.iloc[:, ::-1] if name == "sbm.csv" else table
        table.to_csv(mixed / name, sep=mark, index=False)
    swapped = {"tables": dict(reversed(TABLES["tables"].items()))}
    expected = scores(clean, PEOPLE | TABLES, kind, settings)
    pd.testing.assert_series_equal(
        scores(mixed, PEOPLE | swapped, kind, settings), expected, check_exact=True
    )


def test_the_named_class_is_positive_though_it_sorts_first(tmp_path):
    found = scores(write_study(tmp_path / "raw"), PEOPLE | TABLES)
    assert roc_auc_score(found.index.astype(int) % 2, found) > 0.9


def test_a_near_id_is_suggested_and_never_merged(tmp_path):
    raw = write_study(tmp_path / "raw")
    (raw / "sbm.csv").write_text((raw / "sbm.csv").read_text().replace("\n007,", "\n7,"))
    with pytest.raises(UserError, match=r"sbm\.csv has the id '7'.*'007'"):
        prepared(raw, PEOPLE | TABLES)


def test_a_person_absent_from_a_table_is_kept_and_every_loss_is_counted(tmp_path):
    raw = write_study(tmp_path / "raw")
    for name, absent in {"fnc.csv": ["007"], "sbm.csv": ["007", "008"]}.items():
        table = pd.read_csv(raw / name, dtype=str).set_index("participant_id")
        table.drop(absent[1:]).rename({"007": "999"}).to_csv(raw / name)
    run = prepared(raw, PEOPLE | TABLES)
    ids = run.samples.frame["id"]
    assert len(ids) == 39 and list(ids[~run.samples.has("sbm")]) == ["008"]
    assert set(run.cohort.losses["id"]) == {"007", "008", "999"}
    assert np.isfinite(run.cross_validate()).all()


def test_the_clinical_tables_of_a_public_study_run_as_they_are(real_data, tmp_path):
    raw = real_data / "ds003944"
    study = {
        "participants": {"file": "participants.tsv", "id": "participant_id"},
        "target": {"column": "type", "positive": "Psychosis"},
        "tables": {name: f"phenotype/{name}.tsv" for name in ("gafgas", "matrics", "wasi")},
    }
    study["tables"]["sfs"] = {"file": "phenotype/sfs.tsv", "drop": ["SFS_Q15*"]}
    run = prepared(raw, study, work=tmp_path)
    assert len(run.samples) == 82
    assert roc_auc_score(run.cohort.labels, run.cross_validate()) > 0.8
