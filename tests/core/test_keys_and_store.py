import os
import subprocess
import sys

import pandas as pd
import pytest

from projects import Project
from szfuse.store.atomic import atomic
from szfuse.store.code import code_of
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo
from szfuse.store.seals import SEAL, sealed_folder
from szfuse.store.text import write_csv


def test_a_key_follows_values_and_not_their_order():
    assert key_of({"a": 1, "b": 2}) == key_of({"b": 2, "a": 1}) != key_of({"a": 2, "b": 1})


def test_a_hash_is_memoised_until_the_content_may_have_changed(tmp_path):
    file = tmp_path / "file"
    file.write_text("one")
    memo = Memo(tmp_path / "memo.json")
    first = memo.hash(file)
    memo.save()
    assert Memo(tmp_path / "memo.json").of_file("hash", file, pytest.fail) == first
    old = file.stat()
    while file.stat().st_ctime_ns == old.st_ctime_ns:
        file.write_text("two")
        os.utime(file, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert Memo(tmp_path / "memo.json").hash(file) != first


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path):
    (tmp_path / "file").write_text("old")
    with pytest.raises(OSError), atomic(tmp_path / "file") as draft:
        draft.write_text("half")
        raise OSError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_replacing_a_link_leaves_the_cache_whole(tmp_path, link):
    (tmp_path / "cache").write_text("old")
    (tmp_path / "cache").chmod(0o444)
    link(tmp_path / "cache", tmp_path / "result")
    with atomic(tmp_path / "result") as draft:
        draft.write_text("new")
    assert [(tmp_path / name).read_text() for name in ("cache", "result")] == ["old", "new"]


def test_an_artefact_with_a_missing_member_is_not_whole(tmp_path):
    with sealed_folder(tmp_path / "artefact") as folder:
        (folder / "member").write_text("x")
    assert Memo().is_whole(tmp_path / "artefact" / SEAL)
    (tmp_path / "artefact/member").unlink()
    assert not Memo().is_whole(tmp_path / "artefact" / SEAL)


def test_a_steps_libraries_are_found_from_its_imports():
    assert "pyriemann" in code_of(["szfuse.models.riemann"], Memo())[1]
    assert "torch" not in code_of(["szfuse.models.riemann", "szfuse.evaluation.fitting"], Memo())[1]
    assert {"torch", "timm"} <= set(code_of(["szfuse.models.vit"], Memo())[1])


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    write_csv(tmp_path / "t.csv", pd.DataFrame({"=1+1": ["@x", "plain"], "n": [-1.23456, 2]}))
    assert (tmp_path / "t.csv").read_text() == "'=1+1,n\n'@x,-1.2346\nplain,2.0\n"


def test_planning_again_imports_no_numerical_library(tmp_path):
    models = {name: {} for name in ("auto", "riemann", "fusion_vit", "svm")}
    project = Project.tiny(tmp_path, models=models)
    project.call("szfuse", "run", "-n")
    code = (
        "import sys; from szfuse.planning.schedule import Schedule; Schedule(); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).split()
    assert "szfuse.planning.pending" in loaded
    assert not {"numpy", "pandas", "torch", "mne", "sklearn"} & set(loaded)
