"""The manual's commands and examples work as they are written."""

import re
import shlex
import shutil
import sys

import pandas as pd
import pytest
from openpyxl import Workbook

from projects import CHECKOUT, Project, own_code
from szfuse.cli.reference import reference
from szfuse.config.params import load_params

PAGES = [*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/*.md")]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / page).read_text(), re.S)


def commands(page):
    return [
        shlex.split(line, comments=True)
        for block in blocks(page, "sh")
        for line in block.splitlines()
    ]


def messy_folder(source, folder):
    """Spaces, accents and braces in names, `.EDF`, a title row, and a person without a recording."""
    people = pd.read_csv(source.raw / "participants.tsv", sep="\t")
    (folder / "EEG {at rest}").mkdir(parents=True)
    for id in people["participant_id"][1:]:
        shutil.copy(source.raw / f"eeg/{id}.edf", folder / f"EEG {{at rest}}/{id} yeux fermés.EDF")
    book = Workbook()
    for row in [["Our study, spring 2026"], [], ["Subject ID", "diagnosis", "Age"]]:
        book.active.append(row)
    for row in people[["participant_id", "group", "age"]].to_numpy().tolist():
        book.active.append(row)
    book.save(folder / "Données des sujets.xlsx")


def test_the_tutorial_on_a_messy_folder(tmp_path):
    messy_folder(Project.tiny(tmp_path / "source", people=14), tmp_path / "my_data")
    shutil.copytree(tmp_path / "my_data", tmp_path / "new_people")
    project = Project(tmp_path / "project")
    project.folder.mkdir()
    init, *others = commands("docs/tutorial.md")
    project.call(*init)

    params, target = project.folder / "params.yaml", blocks("docs/tutorial.md", "yaml")[0].strip()
    params.write_text(params.read_text().replace(f"# {target}", target))
    checked, ran, scored = (project.call(*command) for command in others)
    assert "13 of 14 people" in checked and "no usable input (1): sim0001" in checked
    assert "AUC" in ran and (project.folder / "results/my_data/report.html").is_file()
    assert "Scored 13 of 14" in scored

    shapes = "\nprint(predictions['id'].nunique(), len(features), len(scores))"
    assert project.call(
        sys.executable, "-c", blocks("docs/outputs.md", "python")[0] + shapes
    ).split() == ["13", "13", "14"]


def test_the_readme_gives_the_tutorials_commands():
    own = [command[:2] for command in commands("README.md") if command[0] == "szfuse"]
    assert own == [command[:2] for command in commands("docs/tutorial.md")[:3]]


@pytest.mark.slow
def test_the_readmes_first_command_builds_the_demo_in_a_new_clone(tmp_path):
    Project(tmp_path).call("git", "clone", "-q", CHECKOUT, "clone")
    clone = Project(tmp_path / "clone")
    assert "demo (simulated data): built" in clone.call(*commands("README.md")[0])
    assert clone.computed("sh", "-c", ". .venv/bin/activate && dvc repro") == {}


def test_the_study_written_by_hand_is_valid(tmp_path):
    (tmp_path / "params.yaml").write_text(blocks("docs/tutorial.md", "yaml")[1])
    assert list(load_params(tmp_path / "params.yaml").study("clinic").models) == [
        "auto",
        "fusion_vit",
        "longer",
    ]


def test_a_model_is_one_file_and_one_line(tmp_path):
    project = Project.tiny(tmp_path, models={"nearest_mean": {}})
    models = own_code(project) / "models"
    code, line = blocks("docs/adding-a-model.md", "python")
    (models / "nearest_mean.py").write_text(code)
    registry = models / "registry.py"
    registry.write_text(
        registry.read_text().replace("MODELS = {\n", f"MODELS = {{\n    {line.strip()}\n")
    )
    assert "nearest_mean  AUC" in project.call("szfuse", "run")
    assert "Scored 8 of 8" in project.call(
        "szfuse", "predict", "results/s/models/nearest_mean", project.raw
    )


def test_the_reference_is_current_and_describes_every_setting():
    text = reference()
    assert (CHECKOUT / "docs/settings.md").read_text() == text, "see CONTRIBUTING.md to renew it"
    assert not re.findall(r"^\| `\w+` \| [^|]+ \| (?:\|| See| Choices)", text, re.M)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
