"""The 28 recordings of Olejarczyk and Jernajczyk (doi:10.18150/repod.0107441)."""

import hashlib
from pathlib import Path

import pandas as pd

from szfuse.datasets.copies import unpack
from szfuse.errors import UserError

ADDRESS = "https://repod.icm.edu.pl/api/access/datafile"
MANIFEST = Path(__file__).with_name("manifests") / "repod.csv"
GROUPS = {"h": "control", "s": "schizophrenia"}


def downloads() -> dict[str, str]:
    """Each file's name, and its place under the address."""
    files = pd.read_csv(MANIFEST, dtype=str)
    return dict(zip(files["file"], files["dataverse_file_id"], strict=True))


def convert(source: Path, target: Path) -> None:
    files = pd.read_csv(MANIFEST, dtype=str)
    (target / "eeg").mkdir(parents=True)
    unpack(source, files["file"], target / "eeg")
    for name, expected in zip(files["file"], files["git_blob_sha1"], strict=True):
        if not (target / "eeg" / name).exists():
            raise UserError(f"{source} lacks {name}. It needs all {len(files)} recordings.")
        content = (target / "eeg" / name).read_bytes()
        if hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest() != expected:
            raise UserError(
                f"{name} in {source} is not the published recording. Download it again."
            )
    ids = files["file"].str.removesuffix(".edf")
    people = pd.DataFrame({"participant_id": ids, "group": ids.str[0].map(GROUPS)})
    people.to_csv(target / "participants.tsv", sep="\t", index=False, lineterminator="\n")
