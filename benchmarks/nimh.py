"""Real visits with a stand-in for relapse: the NIMH Schizophrenia Collaborative Study.

The table has no relapses. Each rise of `imps79` (severity, 1 to 7) from one visit to the next
counts as one, dated at the later visit. To lay the study out and run it:

    SZFUSE_TEST_DATA=DATA python -m benchmarks.nimh FOLDER && cd FOLDER && szfuse run
"""

import sys
from pathlib import Path

import pandas as pd

from benchmarks.harness import real_data

WEEK_ZERO = pd.Timestamp("2000-01-03")
PARAMS = """\
run: [nimh]
studies:
  nimh:  # a rise of imps79 stands in for a relapse
    participants: {file: participants.csv, id: id}
    target: {relapses: rises.csv, within_days: 21, followed_until: last_seen}
    covariates: [TxDrug]
    visits: {file: visits.csv}
    models:
      relapse_fusion: {}
      logistic: {inputs: [visits, history, covariates]}
"""


def study(folder: Path) -> None:
    """Make a project folder from `$SZFUSE_TEST_DATA/nimh/schizophrenia.csv`."""
    source = real_data() / "nimh" / "schizophrenia.csv"
    visits = pd.read_csv(source).sort_values(["id", "Week"])
    visits["date"] = WEEK_ZERO + pd.to_timedelta(7 * visits["Week"], unit="D")
    people = visits.groupby("id", as_index=False)
    tables = {
        "participants": people.agg(TxDrug=("TxDrug", "first"), last_seen=("date", "max")),
        "visits": visits[["id", "date", "imps79"]],
        "rises": visits.loc[people["imps79"].diff() > 0, ["id", "date"]],
    }
    raw = folder / "data" / "raw" / "nimh"
    raw.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(raw / f"{name}.csv", index=False)
    (folder / "params.yaml").write_text(PARAMS)


if __name__ == "__main__":
    study(Path(sys.argv[1]))
