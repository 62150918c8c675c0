"""Downloads come from a server on loopback. The published files are stood in for by small ones."""

import hashlib
import shutil
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import mne
import numpy as np
import pytest

from szfuse.datasets import msu, repod
from szfuse.datasets.fetch import fetch
from szfuse.errors import UserError


@pytest.fixture
def mirror(tmp_path):
    (tmp_path / "mirror").mkdir()
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "mirror")
    )
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield tmp_path / "mirror", f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


@pytest.fixture
def small_msu(mirror, tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(0, 300, (2, 16 * 256)).round(2)
    rows = ["participant_id,group,family,values_sha256"]
    for folder, group, row in zip(
        ("norm", "sch"), ("control", "schizophrenia"), values, strict=True
    ):
        rows.append(f"{folder}1,{group},,{msu.hash_values(row)}")
        with ZipFile(mirror[0] / f"{folder}.zip", "w") as archive:
            archive.writestr(f"{folder}/{folder}1.eea", "".join(f"{value} \r\n" for value in row))
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    monkeypatch.setattr(msu, "MANIFEST", tmp_path / "manifest.csv")
    monkeypatch.setattr(msu, "ADDRESS", mirror[1])
    return values


def test_msu_is_downloaded_and_becomes_edf(small_msu, tmp_path):
    fetch("msu", None, tmp_path / "raw")
    edf = mne.io.read_raw_edf(tmp_path / "raw/eeg/sch1.edf", verbose=False)
    assert edf.ch_names == list(msu.CHANNELS)
    np.testing.assert_allclose(edf.get_data(units="uV"), small_msu[1].reshape(16, -1), atol=0.03)
    assert "sch1\tschizophrenia" in (tmp_path / "raw/participants.tsv").read_text()
    fetch("msu", None, tmp_path / "raw")


def test_wrong_or_missing_content_writes_nothing(small_msu, mirror, tmp_path):
    with ZipFile(mirror[0] / "sch.zip", "w") as archive:
        archive.writestr("sch1.eea", "1.0\n" * 16 * 256)
    with pytest.raises(UserError, match="not the published recording"):
        fetch("msu", None, tmp_path / "data/raw")
    (mirror[0] / "sch.zip").write_text("<html>Please log in</html>")
    with pytest.raises(UserError, match="damaged zip"):
        fetch("msu", None, tmp_path / "data/raw")
    (mirror[0] / "sch.zip").unlink()
    with pytest.raises(UserError, match=r"404.*--from"):
        fetch("msu", None, tmp_path / "data/raw")
    assert not list((tmp_path / "data").iterdir())


def test_a_users_own_files_are_never_replaced(small_msu, tmp_path):
    (tmp_path / "raw").mkdir()
    (tmp_path / "raw/notes.txt").write_text("mine")
    with pytest.raises(UserError, match="never replaced"):
        fetch("msu", None, tmp_path / "raw")
    assert [path.name for path in (tmp_path / "raw").iterdir()] == ["notes.txt"]


def test_repod_is_checked_against_gits_hashes(mirror, tmp_path, monkeypatch):
    rows = ["file,dataverse_file_id,git_blob_sha1"]
    for name, number in (("h01.edf", "267"), ("s01.edf", "270")):
        (mirror[0] / number).write_bytes(hashlib.sha256(name.encode()).digest())
        blob = subprocess.check_output(
            ["git", "hash-object", "--no-filters", mirror[0] / number], text=True
        )
        rows.append(f"{name},{number},{blob.strip()}")
    (tmp_path / "manifest.csv").write_text("\n".join(rows))
    monkeypatch.setattr(repod, "MANIFEST", tmp_path / "manifest.csv")
    fetch("repod", mirror[1], tmp_path / "raw")
    assert (
        (tmp_path / "raw/participants.tsv")
        .read_text()
        .endswith("h01\tcontrol\ns01\tschizophrenia\n")
    )
    shutil.copy(mirror[0] / "267", mirror[0] / "270")
    with pytest.raises(UserError, match=r"s01.edf.*not the published"):
        fetch("repod", mirror[1], tmp_path / "other")


def test_the_real_msu_matches_its_manifest(real_data, tmp_path):
    fetch("msu", str(real_data / "msu"), tmp_path / "raw")
    table = (tmp_path / "raw/participants.tsv").read_text()
    assert (table.count("\tschizophrenia"), table.count("\tcontrol"), table.count("\t387\n")) == (
        45,
        39,
        2,
    )
