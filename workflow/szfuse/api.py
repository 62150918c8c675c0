"""The Python interface, for notebooks and scripts. All other modules may change between releases."""

from pathlib import Path

import pandas as pd

from szfuse.errors import UserError
from szfuse.scoring.predict import predict

__all__ = ["UserError", "load_features", "load_predictions", "predict"]


def load_predictions(study: str, project: str | Path = ".") -> pd.DataFrame:
    """Every prediction of a study that has been run."""
    return _load(project, study, "predictions.parquet")


def load_features(study: str, recordings: str, project: str | Path = ".") -> pd.DataFrame:
    """The features of a study's `eeg` or `speech`: a row for each usable recording."""
    return _load(project, study, f"features/{recordings}.parquet")


def _load(project: str | Path, study: str, name: str) -> pd.DataFrame:
    path = Path(project, "results", study, name)
    if not path.is_file():
        raise UserError(
            f"There is no {path}. Run `szfuse run {study}` or `dvc pull` in the project."
        )
    return pd.read_parquet(path)
