"""The MLSP 2014 Schizophrenia Classification Challenge, from the user's own Kaggle download."""

from __future__ import annotations

import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import BadZipFile, ZipFile

from szfuse.config.tables import FeatureTable, TableFile
from szfuse.errors import UserError
from szfuse.inputs.tables.features import read_feature_table
from szfuse.inputs.tables.reader import read_table
from szfuse.store.atomic import atomic

PAGE = "https://www.kaggle.com/c/mlsp-2014-mri/data"
LABELS, FNC, SBM = "train_labels.csv", "train_FNC.csv", "train_SBM.csv"
MAPPING = "rs_fmri_fnc_mapping.csv"
TABLES = (LABELS, FNC, SBM, MAPPING)
MAPS = ("rs_fmri_ica_maps.nii", "gm_smri_ica_maps.nii")
NAMES = {name.lower(): name for name in (*TABLES, *MAPS)}
MAX_NESTING = 3
MAX_MEMBER_BYTES = 2 * 10**9


def convert(source: Path, target: Path) -> None:
    """Copy the labelled people's tables, and any ICA maps, out of a folder or a zip file.

    Nothing is written unless the tables hold the challenge's 86 people and 410 features.
    """
    if not source.exists():
        raise UserError(f"{source} does not exist. Download the data from {PAGE} first.")
    with TemporaryDirectory() as scratch:
        found = Path(scratch)
        try:
            for name, stream in _members(source):
                if not (found / name).exists():
                    with (found / name).open("wb") as copy:
                        shutil.copyfileobj(stream, copy)
        except (BadZipFile, zlib.error, EOFError, RuntimeError):
            raise UserError(
                f"{source} is or holds a damaged zip file. Download it again."
            ) from None
        if lacking := [name for name in TABLES if not (found / name).exists()]:
            raise UserError(
                f"{source} lacks {', '.join(lacking)}. Choose 'Download All' at {PAGE}, "
                "and give the zip file or the folder that it unpacks to."
            )
        _check(found)
        for file in found.iterdir():
            with atomic(target / file.name) as draft:
                shutil.copyfile(file, draft)


def _members(source: Path) -> Iterator[tuple[str, IO[bytes]]]:
    for path in sorted(source.rglob("[!.]*")) if source.is_dir() else [source]:
        if path.is_file():
            with path.open("rb") as stream:
                yield from _unpacked(path.name, stream, 0)


def _unpacked(name: str, stream: IO[bytes], depth: int) -> Iterator[tuple[str, IO[bytes]]]:
    """The wanted files in a stream. The unlabelled test set is large and never opened."""
    name = name.replace("\\", "/").rpartition("/")[2].lower()
    if name in NAMES:
        yield NAMES[name], stream
    elif name.endswith(".zip") and not name.startswith(("test", ".")) and depth < MAX_NESTING:
        with ZipFile(stream) as archive:
            for member in archive.infolist():
                if member.file_size <= MAX_MEMBER_BYTES:
                    with archive.open(member) as inner:
                        yield from _unpacked(member.filename, inner, depth + 1)


def _check(folder: Path) -> None:
    labels = read_table(folder, TableFile(file=LABELS), "Id", text=["Class"])
    if labels["Class"].value_counts(dropna=False).to_dict() != {"0": 46, "1": 40}:
        raise UserError(f"{LABELS} should list 40 patients and 46 controls. Download it again.")
    expected = {
        FeatureTable(file=FNC, connectivity=True, mapping=MAPPING): 378,
        FeatureTable(file=SBM): 32,
    }
    for settings, width in expected.items():
        table = read_feature_table(folder, settings, "Id")[0]
        complete = table.select_dtypes("number").dropna().shape == (len(labels), width)
        if not complete or set(table.index) != set(labels["id"]):
            raise UserError(
                f"{settings.file} should hold {width} numbers for each person in {LABELS}. "
                "Download it again."
            )
