"""Who was in the study, who was lost, and how the classes differ."""

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE
from szfuse.evaluation.results import Results
from szfuse.report.categories import categories, is_category
from szfuse.report.scores import Rows, Scores
from szfuse.stats.comparisons import independence, welch

SIDES = ("negative", "positive")


def characteristics(results: Results) -> pd.DataFrame:
    """Each sample's covariates, site and described columns."""
    study, samples = results.study, results.samples
    columns = dict(samples.covariates.items()) if study.covariates else {}
    columns |= {study.site: samples.frame["site"]} if study.site else {}
    columns |= dict(results.cohort.described.reset_index(drop=True).items())
    return pd.DataFrame(columns, index=samples.frame.index)


def _ever_positive(results: Results) -> pd.Series:
    """Each person's class. In a study of visits, it is positive if any of their visits is."""
    return pd.Series(results.labels == 1).groupby(results.samples.frame["id"]).any()


def flow(scores: Scores) -> Rows:
    results = scores.results
    listed = results.cohort.facts["people_listed"]
    yield {"stage": "listed", "unit": "person", "detail": "", "count": listed}
    for (unit, reason), count in results.cohort.losses.groupby(["unit", "reason"]).size().items():
        yield {"stage": "left out", "unit": unit, "detail": reason, "count": count}
    analysed = {"person": _ever_positive(results).to_numpy(int), results.study.unit: results.labels}
    for unit, labels in analysed.items():
        for label, name in enumerate(results.cohort.facts["classes"]):
            count = np.sum(labels == label)
            yield {"stage": "analysed", "unit": unit, "detail": name, "count": count}


def inputs(scores: Scores) -> Rows:
    """How many samples of each class have each input."""
    results = scores.results
    for name in results.study.inputs:
        has = results.samples.has(name)
        row: dict[str, object] = {"input": name}
        for label, side in enumerate(SIDES):
            present = has[results.labels == label]
            share = present.mean() if len(present) else np.nan
            row |= {f"{side}_count": present.sum(), f"{side}_share": share}
        yield row


def demographics(scores: Scores) -> Rows:
    """One value a person. What only one class has, such as PANSS, is described without a test."""
    results = scores.results
    positive = _ever_positive(results)
    people = characteristics(results).groupby(results.samples.frame["id"]).first()
    for name, values in people.items():
        describe = _counts if is_category(values) else _means
        for row in describe(values.dropna(), positive):
            yield {"variable": name} | row


def _means(values: pd.Series, positive: pd.Series) -> Rows:
    classes = [values[positive[values.index] == label].to_numpy(float) for label in (False, True)]
    enough = [len(each) >= MIN_PEOPLE for each in classes]
    row: dict[str, object] = {"level": ""}
    for side, each, public in zip(SIDES, classes, enough, strict=True):
        mean, sd = (each.mean(), each.std(ddof=1)) if public else (np.nan, np.nan)
        row |= {f"{side}_count": len(each), f"{side}_share": np.nan}
        row |= {f"{side}_mean": mean, f"{side}_sd": sd}
    p = welch(*classes) if all(enough) else np.nan
    yield row | {"test": "" if np.isnan(p) else "Welch's t", "p": p}


def _counts(values: pd.Series, positive: pd.Series) -> Rows:
    levels = categories(values, values.index.to_series())
    counts = [levels[positive[values.index] == label].value_counts(sort=False) for label in (0, 1)]
    test, p = independence(np.column_stack(counts))
    for level in levels.cat.categories:
        row: dict[str, object] = {"level": level}
        for side, each in zip(SIDES, counts, strict=True):
            share = each[level] / each.sum() if each.any() else np.nan
            row |= {f"{side}_count": each[level], f"{side}_share": share}
            row |= {f"{side}_mean": np.nan, f"{side}_sd": np.nan}
        yield row | {"test": test, "p": p}
        test, p = "", np.nan
