"""Both pages: what they lead with, what they keep private, and that users' text stays text."""

import csv
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from invented_results import add_model, invent_cohort, invent_everything

from szfuse.evaluation.results import Results
from szfuse.explain import controls
from szfuse.explain.analyse import run_analysis
from szfuse.explain.controls import analyse
from szfuse.explain.exhibit import Figure, Finding, Table, load_exhibits, save_exhibits
from szfuse.explain.figures import new_figure
from szfuse.report.page import write_report
from szfuse.report.quality import write_quality
from szfuse.report.render import grid
from szfuse.report.summary import write_summary

SCRIPT, FORMULA, SECRET = "<script>", "=1+1", "sub-QX"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def write_all(results, folder, extra=()):
    (stored := folder / "exhibits").mkdir()
    save_exhibits([*analyse(results), *extra], stored, simulated=bool(results.study.simulate))
    write_summary(results, folder)
    write_report(results, folder, load_exhibits(stored), folder)
    write_quality(results, load_exhibits(stored), folder)
    return Page(folder / "report.html")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A study with every scheme, markup in its names, and ids wherever a user might leave them."""
    folder = tmp_path_factory.mktemp("pages")
    covariates = [SCRIPT, FORMULA, "note"]
    results = invent_cohort(confound="site", simulate={}, covariates=covariates, site=f"{SCRIPT}2")
    inputs = results.samples.inputs
    inputs.tables["covariates"] = inputs.tables["covariates"].set_axis(covariates[:2], axis=1)
    inputs.tables["covariates"]["note"] = inputs.frame["id"]
    results.samples.frame.loc[0, "site"] = f"{SECRET} at home"
    results.cohort.described["alias"] = inputs.frame["id"]
    results.cohort.facts["classes"] = [FORMULA, f"{SCRIPT}$^$"]
    results.cohort.recordings.loc[7, ["reason", "notes"]] = [f"{SCRIPT} silent", "{}"]
    invent_everything(folder, results)
    private_task = results.predictions.query("task == 'speech' and sample == 0").assign(task=SECRET)
    results.predictions = pd.concat([results.predictions, private_task])
    extra = [
        Table(name="names", title=SCRIPT, frame=pd.DataFrame({SCRIPT: [SCRIPT]})),
        Figure(name="picture", title=f'"{SCRIPT}', figure=new_figure()[0]),
        Finding(name="remark", title="Remark", caption=SCRIPT),
        Table(name="risks", title="Risks", private=True, frame=inputs.frame[["id"]]),
        Figure(name="courses", title=SECRET, private=True, figure=new_figure()[0]),
    ]
    write_all(results, folder, extra)
    return folder


def test_the_report_leads_with_the_result_and_what_undermines_it(folder):
    top = Page(folder / "report.html").text.split("AUC at a glance")[0]
    row = pd.read_csv(folder / "tables/metrics.csv").iloc[0]
    assert "The model auto told" in top
    assert f"AUC {row.auc:.2f} (95% interval {row.auc_low:.2f} to {row.auc_high:.2f})" in top
    assert re.findall(r"Caution: (\w+)", top) == ["Site"]
    assert "Simulated data." in top
    assert "For research, not for diagnosis" in top


def test_the_methods_come_from_the_settings(tmp_path):
    settings = {"folds": 4, "repeats": 3, "seed": 11, "prevalence": 0.01}
    results = invent_cohort(evaluation=settings)
    add_model(results, tmp_path, "guess", {"cv": 3}, skill=0)
    text = write_all(results, tmp_path).text
    assert "into 4 folds, balanced by class and site (3 repeats, seed 11)" in text
    assert "nothing above 8,000 Hz" in text
    assert re.findall(r"Caution: (\w+ \w+ \w+)", text) == ["No clear skill"]
    assert "No control was flagged" in text
    assert "imulated" not in text
    assert pd.read_csv(tmp_path / "tables/predictive_values.csv")["prevalence"][0] == 0.01


@pytest.mark.parametrize("name", ["report.html", "quality.html"])
def test_a_page_is_self_contained_and_markup_stays_text(folder, name):
    page = Page(folder / name)
    assert "script" not in page.tags
    assert SCRIPT in page.text
    assert "&lt;" not in page.text
    assert not re.search(r"\b(nan|None)\b", page.text)
    anchors = {f"#{value}" for key, value in page.attributes if key == "id"}
    links = [value for key, value in page.attributes if key in ("src", "href")]
    assert all(link.startswith("data:") or link in anchors for link in links)


def test_a_formula_stays_text_in_files_and_unchanged_in_the_page(folder):
    cells = set()
    for path in folder.glob("*/*.csv"):
        cells.update(*csv.reader(path.read_text(encoding="utf-8").splitlines()))
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    text = Page(folder / "report.html").text
    assert FORMULA in text
    assert f"'{FORMULA}" not in text


def test_only_the_quality_page_names_people(folder):
    public = [folder / "report.html", folder / "metrics.json", *folder.glob("*/*.csv")]
    assert len(public) > 25
    assert [path.name for path in public if SECRET.encode() in path.read_bytes()] == []
    assert not list(folder.glob("figures/courses*"))
    quality = Page(folder / "quality.html")
    assert len(set(re.findall(rf"{SECRET}\w{{4}}", quality.text))) == 61
    assert "no label" in quality.text
    assert quality.text.index("speech/sub-QX0007") < quality.text.index("speech/sub-QX0000")
    assert quality.tags.count("svg") == 4 * 59


def test_every_figure_is_saved_for_publication(folder):
    pictures = {path.stem for path in folder.glob("figures/*.png")}
    assert len(pictures) == Page(folder / "report.html").tags.count("img") == 11
    assert pictures == {path.stem for path in folder.glob("figures/*.pdf")}


@pytest.mark.parametrize("simulate", [None, {}])
def test_an_analysis_stamps_its_figures_only_if_simulated(tmp_path, monkeypatch, simulate):
    figure = new_figure()[0]
    monkeypatch.setattr(Results, "of", lambda job: invent_cohort(simulate=simulate))
    monkeypatch.setattr(controls, "analyse", lambda _: [Figure(name="a", title="", figure=figure)])
    run_analysis(SimpleNamespace(analysis="controls"), tmp_path)
    assert figure.get_suptitle() == ("" if simulate is None else "Simulated data")
    assert (tmp_path / "a.png").exists()


def test_one_class_scored_by_another_studys_model_gives_sensitivity_only(tmp_path):
    results = invent_cohort()
    results.cohort.outcomes["label"] = 1
    add_model(results, tmp_path, "theirs", {"external_other": 1})
    results.recipes.clear()
    assert "No model was trained on this study" in write_all(results, tmp_path).text
    row = pd.read_csv(tmp_path / "tables/external.csv").iloc[0]
    assert row["sensitivity_low"] < row["sensitivity"] < row["sensitivity_high"]
    assert row[["auc", "specificity"]].isna().all()


def test_the_smallest_study_gets_both_pages(tmp_path):
    results = invent_cohort(4, evaluation={"folds": 2})
    for name in ("one", "other"):
        add_model(results, tmp_path, name, {"cv": 1})
    assert "in 4 people" in write_all(results, tmp_path).text


def test_cells_are_written_to_suit_their_column():
    frame = pd.DataFrame(
        {"auc": [0.5, np.nan], "auc_low": [0.25, np.nan], "auc_high": [0.75, np.nan]}
    )
    shown = grid(frame.assign(p=[1e-9, 0.5], epochs=[3.0, 12.0], weight=[0.00012, -0.0034]))
    assert shown.headings == ["AUC", "p", "Epochs", "Weight"]
    assert shown.rows[0][0] == ("0.500", "0.25 to 0.75")
    assert [[text for text, _ in row] for row in shown.rows] == [
        ["0.500", "< 0.001", "3", "0.00012"],
        ["", "0.500", "12", "−0.00340"],
    ]


def console(page, profile):
    """What Chromium logs to its console on opening a page, with no name resolving."""
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking "
    flags += "disable-component-update disable-sync enable-logging=stderr dump-dom"
    flags += " no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [*flags.split(), f"user-data-dir={profile}", "host-resolver-rules=MAP * ~NOTFOUND"]
    command = [browser, *(f"--{option}" for option in options), page.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
    assert "</footer>" in done.stdout
    return [line for line in done.stderr.splitlines() if ":CONSOLE" in line]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["report.html", "quality.html"])
def test_a_page_opens_in_chromium_with_no_console_error(folder, name, tmp_path):
    assert console(folder / name, tmp_path) == []


@pytest.mark.slow
def test_the_browser_check_sees_a_planted_script(folder, tmp_path):
    page = tmp_path / "planted.html"
    page.write_bytes((folder / "report.html").read_bytes() + b"<script>1</script>")
    assert "Content Security Policy" in console(page, tmp_path / "profile")[0]
