"""The script that stock Snakemake calls in the `rebuild` benchmark."""

import json
import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq


def recording(edf, windows_file, features_file):
    from szfuse.config.eeg import Cleaning, EegFeatures, EegLayout
    from szfuse.features.eeg import summary, windows
    from szfuse.features.step import Source

    layout = EegLayout(**json.loads(Path("layout.json").read_text()))
    clean = windows.compute(Source(Path(edf), layout), Cleaning())
    features = summary.compute(Source(Path(edf), layout, upstream=clean), EegFeatures()).values
    np.save(windows_file, clean.values)
    pq.write_table(
        pa.table({"feature": list(features), "value": list(features.values())}), features_file
    )


def table(out, *files):
    from szfuse.inputs.samples import feature_rows

    feature_rows([Path(file) for file in files]).to_parquet(out, index=False)


def everything():
    for name in ("windows", "features"):
        Path(name).mkdir()
    for edf in Path("data/raw/s/eeg").glob("*.edf"):
        recording(edf, f"windows/{edf.stem}.npy", f"features/{edf.stem}.parquet")
    table("features.parquet", *sorted(Path("features").glob("*.parquet")))


if __name__ == "__main__":
    {"recording": recording, "table": table, "everything": everything}[sys.argv[1]](*sys.argv[2:])
