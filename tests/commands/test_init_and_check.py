import shutil
from argparse import Namespace
from pathlib import Path

import pandas as pd
import pytest
from ruamel.yaml import YAML

from projects import Project
from szfuse.cli.draft import draft_params
from szfuse.config.study import Study
from szfuse.errors import UserError
from szfuse.inputs.drafting import draft_pattern
from szfuse.inputs.tables.features import read_feature_table

NOTHING = Namespace(participants=None, id=None, target=None, positive=None)


@pytest.mark.parametrize(
    "name, pattern",
    [
        ("eeg/{id}.edf", "eeg/{id}.edf"),
        ("{group}/{id}.edf", "*/{id}.edf"),
        ("voice {id} - {task}.wav", "voice {id} - {task}.wav"),
        ("{id}/{task}.wav", "{id}/{task}.wav"),
        ("{id}_2025-0{number}-01.edf", "{id}_{date}.edf"),
        (
            "{id}/ses-{number}/eeg/{id}_ses-{number}_task-{task}_eeg.edf",
            "{id}/**/{id}_*task-{task}_*.edf",
        ),
    ],
)
def test_a_pattern_is_drafted(name, pattern):
    groups = {"p1": "patients", "p10": "controls", "p2": "patients"}
    files = {
        name.format(id=id, group=group, task=task, number=number)
        for id, group in groups.items()
        for number, task in enumerate(["sad", "happy"], 1)
    }
    assert draft_pattern(sorted(files), list(groups)) == pattern


def test_what_cannot_be_told_is_asked(tmp_path):
    (tmp_path / "a.csv").write_text("x,y,group\n1,2,a\n3,4,b\n5,6,a\n7,8,b\n")
    with pytest.raises(UserError, match=r"Which column.*--id"):
        draft_params("s", tmp_path, NOTHING)
    (tmp_path / "b.csv").write_text("x,z\n1,2\n")
    with pytest.raises(UserError, match=r"Which table.*--participants"):
        draft_params("s", tmp_path, NOTHING)


def drafted(folder, **told):
    text = draft_params("s", folder, Namespace(**vars(NOTHING) | told))
    return Study.model_validate(
        YAML(typ="safe").load(text.replace("# target", "target", 1))["studies"]["s"]
    )


def test_tasks_may_differ_in_their_number_of_words():
    files = [f"audio/{id}_{task}.wav" for id in (1, 2, 12) for task in ("story", "free_talk")]
    assert draft_pattern(files, ["1", "2", "12"]) == "audio/{id}_{task}.wav"


def test_a_lone_table_gives_its_measures_but_never_a_label_or_a_name(tmp_path):
    rows = [f"p{n};{n % 2};Name {n};{20 + n};{n},5;{n * n}" for n in range(12)]
    (tmp_path / "all.csv").write_text("\n".join(["id;dx;name;age;volume [ml];b", *rows]))
    table, _ = read_feature_table(tmp_path, drafted(tmp_path).tables["measures"], "id")
    assert list(table) == ["volume [ml]", "b"]


def test_tables_get_valid_names_that_hold_no_id(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    monkeypatch.chdir(tmp_path)
    for name in ("list", "eeg", "Épaisseur", "объём", "толщина"):
        Path(f"data/{name}.csv").write_text("id,group\np1,a\np2,b\np3,a\np4,b\n")
    Path("data/p1.csv").write_text("id,x\np1,3\n")
    study = drafted(tmp_path / "data", participants="../data/list.csv")
    assert study == drafted(tmp_path / "data", participants="data/list.csv")
    assert sorted(study.tables) == ["eeg_1", "epaisseur", "table", "table_4"]
    with pytest.raises(UserError, match=r"holds no 'lists\.csv'.*list\.csv"):
        drafted(tmp_path / "data", participants="lists.csv")


def test_a_bids_folder_needs_no_renaming(tmp_path):
    source = Project.tiny(tmp_path / "source")
    source.edit_people(
        lambda people: people.assign(participant_id="sub-" + people["participant_id"])
    )
    others = Project.tiny(tmp_path / "others", people=32)
    shutil.rmtree(source.raw / "eeg")
    for number, file in enumerate(sorted(others.raw.glob("eeg/*"))):
        id, session, task = (
            f"sub-sim{number % 8 + 1:04d}",
            f"ses-{number // 16}",
            ["rest", "oddball"][number // 8 % 2],
        )
        target = source.raw / id / session / "eeg" / f"{id}_{session}_task-{task}_eeg.edf"
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
        target.with_name(f"{id}_{session}_task-{task}_channels.tsv").write_text("name\nF3\n")
    text = draft_params("s", source.raw, NOTHING)
    assert "target" not in YAML().load(text)["studies"]["s"] and "sim000" not in text
    text = text.replace("# target", "target", 1).replace("folds: 5", "folds: 2")
    (source.folder / "params.yaml").write_text(text)
    output = source.call("szfuse", "check")
    assert "no problems" in output and "8 of 8 people" in output and "tasks oddball rest" in output


def test_the_real_bids_folder_is_drafted(real_data):
    study = YAML().load(draft_params("s", real_data / "formats/bids", NOTHING))["studies"]["s"]
    assert study["eeg"]["files"] == "{id}/**/{id}_*task-{task}_*.vhdr"
    assert (study["participants"]["id"], study["covariates"]) == ("participant_id", ["age", "sex"])


def test_ten_faults_come_from_one_check(tmp_path):
    tables = {name: {"file": f"{name}.csv"} for name in ("absent", "repeated", "stray", "scales")}
    project = Project.tiny(tmp_path, people=12, tables=tables, speech={"files": "voice/{id}.wav"})
    project.edit(lambda study: study["target"].update(positive="patient"))
    project.edit(lambda study: study["models"].update(riemann={"cc": 1}))
    project.edit(lambda study: study["evaluation"].update(external=["elsewhere"]))
    ids = pd.DataFrame({"participant_id": [f"sim{n:04d}" for n in range(1, 13)], "x": range(12)})
    pd.concat([ids, ids[:1]]).to_csv(project.raw / "repeated.csv", index=False)
    ids.assign(x=["twelve", *range(11)]).to_csv(project.raw / "stray.csv", index=False)
    ids.assign(panss_total=7).to_csv(project.raw / "scales.csv", index=False)
    shutil.copy(project.raw / "eeg/sim0001.edf", project.raw / "eeg/sim0002.edf")
    shutil.move(project.raw / "eeg/sim0003.edf", project.raw / "eeg/sim3.edf")
    (project.raw / "eeg/sim0004.edf").write_text("no EDF")
    output = project.call("szfuse", "check", fails=True)
    print(output)
    for sign in (
        "'cc'",
        "'elsewhere'",
        "absent.csv",
        "repeated.csv",
        "stray.csv",
        "scales.csv",
        "voice/",
        "'patient'",
        "same recording",
        "'sim3'",
        "sim0004.edf",
    ):
        assert sign in output
