"""`report.html`, which names no person, and `figures/` for publication."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Figure, Finding, Table, save_figure
from szfuse.report.charts import Charts, Frames
from szfuse.report.render import number, render
from szfuse.stats.intervals import DRAWS

DPI = 200


def write_report(results: Results, summary: Path, exhibits: list[Exhibit], folder: Path) -> None:
    exact = summary / "exact"
    frames = {
        f"{path.parent.name}/{path.stem}": pd.read_parquet(path)
        for path in exact.glob("*/*.parquet")
    }
    public = [exhibit for exhibit in exhibits if not exhibit.private]
    controls = {e.name: e.frame for e in public if isinstance(e, Table) and e.name == "controls"}
    classes = list(results.cohort.facts["classes"])

    figures = folder / "figures"
    figures.mkdir(parents=True, exist_ok=True)
    drawn = Charts(frames | controls, classes).all() if "tables/metrics" in frames else ()
    charts = {chart.name: _saved(chart, figures, results) for chart in drawn}
    for exhibit in public:
        if isinstance(exhibit, Figure):
            for suffix in (".png", ".pdf"):
                shutil.copyfile(
                    exhibit.figure.with_suffix(suffix), figures / f"{exhibit.name}{suffix}"
                )

    tables = {name.removeprefix("tables/"): f for name, f in frames.items() if "tables/" in name}
    if "demographics" in tables:
        tables["demographics"] = _demographics(tables["demographics"], classes)
    render(
        "report.html",
        folder / "report.html",
        name=results.name,
        study=results.study,
        facts=results.cohort.facts,
        layouts=results.samples.inputs.layouts,
        recipes=results.recipes,
        provenance=results.provenance,
        lead=_lead(results, tables),
        warnings=[e for e in public if isinstance(e, Finding) and e.warning],
        exhibits=public,
        tables=tables,
        charts=charts,
        settings=_settings(results),
        draws=DRAWS,
    )


def _saved(chart: Figure, folder: Path, results: Results) -> Figure:
    path = folder / f"{chart.name}.png"
    save_figure(chart.figure, path, simulated=bool(results.study.simulate), dpi=DPI)
    return replace(chart, figure=path)


def _lead(results: Results, tables: Frames) -> dict[str, Any] | None:
    """The result to lead with: `auto`'s, or the first model's. Picking the best would flatter it."""
    if "metrics" not in tables:
        return None
    rows = tables["metrics"].to_dict("records")
    lead = next((row for row in rows if results.recipes[row["model"]].kind == "auto"), rows[0])
    for name in ("permutation", "leave_site_out"):
        found = tables[name].to_dict("records") if name in tables else []
        lead[name] = next((row for row in found if row["model"] == lead["model"]), None)
    return lead


def _demographics(table: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """The customary first table of a paper, with a column for each class."""

    def cell(row: dict[str, Any], side: str) -> str:
        count, share, mean, sd = (row[f"{side}_{key}"] for key in ("count", "share", "mean", "sd"))
        if row["level"]:
            return "" if pd.isna(share) else f"{count} ({share:.0%})"
        if pd.isna(mean):
            return f"n = {count}" if count else ""
        decimals = 1 if sd >= 1 else None
        return f"{number(mean, decimals)} ± {number(sd, decimals)} (n = {count})"

    rows = [
        [row["variable"], row["level"], cell(row, "negative"), cell(row, "positive")]
        for row in table.to_dict("records")
    ]
    shown = pd.DataFrame(rows, columns=["variable", "level", *(f"{name} " for name in classes)])
    shown["variable"] = shown["variable"].mask(shown["variable"].duplicated(), "")
    return shown.assign(test=table["test"], p=table["p"])


def _settings(results: Results) -> dict[str, dict[str, str]]:
    """Every setting, defaults included, of the study and of each model."""
    study = results.study.model_dump(mode="json", exclude={"models"})
    models = {f"Model {name}": recipe.settings for name, recipe in results.recipes.items()}
    return {title: _flat(values) for title, values in ({"Study": study} | models).items()}


def _flat(values: dict[str, Any], prefix: str = "") -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        elif value not in (None, [], ()):
            items = value if isinstance(value, list | tuple) else [value]
            texts = (str(item).lower() if isinstance(item, bool) else str(item) for item in items)
            flat[f"{prefix}{key}"] = ", ".join(texts)
    return flat
