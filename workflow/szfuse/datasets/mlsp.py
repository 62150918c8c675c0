"""The MLSP 2014 Schizophrenia Classification Challenge, from the user's own Kaggle download."""

from pathlib import Path

from szfuse.config.tables import FeatureTable, TableFile
from szfuse.datasets.copies import unpack
from szfuse.errors import UserError
from szfuse.inputs.tables.features import read_feature_table
from szfuse.inputs.tables.reader import read_table

PAGE = "https://www.kaggle.com/c/mlsp-2014-mri/data"
LABELS, FNC, SBM = "train_labels.csv", "train_FNC.csv", "train_SBM.csv"
MAPPING = "rs_fmri_fnc_mapping.csv"
TABLES = (LABELS, FNC, SBM, MAPPING)
MAPS = ("rs_fmri_ica_maps.nii", "gm_smri_ica_maps.nii")


def convert(source: Path, target: Path) -> None:
    """Copy the labelled people's tables, and any ICA maps, into the empty folder `target`.

    The tables must hold the challenge's 86 people and 410 features.
    """
    unpack(source, (*TABLES, *MAPS), target)
    if lacking := [name for name in TABLES if not (target / name).exists()]:
        raise UserError(
            f"{source} lacks {', '.join(lacking)}. Choose 'Download All' at {PAGE}, "
            "and give the zip file or the folder that it unpacks to."
        )
    labels = read_table(target, TableFile(file=LABELS), "Id", text=["Class"])
    if labels["Class"].value_counts(dropna=False).to_dict() != {"0": 46, "1": 40}:
        raise UserError(f"{LABELS} should list 40 patients and 46 controls. Download it again.")
    expected = {
        FeatureTable(file=FNC, connectivity=True, mapping=MAPPING): 378,
        FeatureTable(file=SBM): 32,
    }
    for settings, width in expected.items():
        table = read_feature_table(target, settings, "Id")[0]
        complete = table.select_dtypes("number").dropna().shape == (len(labels), width)
        if not complete or set(table.index) != set(labels["id"]):
            raise UserError(
                f"{settings.file} should hold {width} numbers for each person in {LABELS}. "
                "Download it again."
            )
