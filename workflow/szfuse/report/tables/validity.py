"""Whether a result holds in parts of the cohort, at other sites and in other studies."""

import re

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE, Runs, among
from szfuse.report.categories import bands, categories, is_category
from szfuse.report.scores import EXTERNAL, Rows, Scores
from szfuse.report.tables.people import characteristics
from szfuse.stats import curves

SHOWN = ("auc", "accuracy", "sensitivity", "specificity")
SEX_OR_AGE = re.compile(r"sex|gender|age([ _(-]*(years?|yrs?)\)?)?", re.IGNORECASE)
MAX_VARIABLES = 8


def _members(scores: Scores, values: pd.Series) -> dict[str, np.ndarray]:
    """The samples of each level or band that is large enough to be named."""
    people = scores.results.samples.frame["id"]
    levels = categories(values, people) if is_category(values) else bands(values)
    masks = {level: (levels == level).to_numpy() for level in levels.cat.categories}
    return masks if len(masks) > 1 else {}


def _sites(scores: Scores) -> dict[str, np.ndarray]:
    return _members(scores, scores.results.samples.frame["site"])


def _by_level(scores: Scores, runs: Runs, members: dict[str, np.ndarray], column: str) -> Rows:
    for level, mask in members.items():
        kept = among(runs, mask)
        if kept and scores.scorer.people(kept[0].sample) >= MIN_PEOPLE:
            yield {column: level, **scores.estimate(kept).row(*SHOWN)}


def subgroups(scores: Scores) -> Rows:
    """By site, by sex and age wherever they are named, and by the other covariates."""
    study, table = scores.results.study, characteristics(scores.results)
    first = [name for name in table if name == study.site or SEX_OR_AGE.fullmatch(str(name))]
    names = list(dict.fromkeys([*first, *study.covariates]))[:MAX_VARIABLES]
    variables = {name: _members(scores, table[name]) for name in names}
    for model, runs in scores.headline.items():
        for name, members in variables.items():
            for row in _by_level(scores, runs, members, "level"):
                yield {"model": model, "by": name} | row


def leave_site_out(scores: Scores) -> Rows:
    for model, runs in scores.scheme("site").items():
        yield {"model": model, "site": "all, pooled", **scores.estimate(runs).row(*SHOWN)}
        for row in _by_level(scores, runs, _sites(scores), "site"):
            yield {"model": model} | row


def drift(scores: Scores) -> Rows:
    """How far each site's predictions lie from those at the other sites (Eq. 35)."""
    sites = _sites(scores)
    for model, runs in scores.headline.items():
        for site, mask in sites.items():
            here, there = among(runs, mask), among(runs, ~mask)
            if not here or not there or scores.scorer.people(here[0].sample) < MIN_PEOPLE:
                continue
            pairs = zip(here, there, strict=True)
            yield {
                "model": model,
                "site": site,
                "people": scores.scorer.people(here[0].sample),
                "observed": here[0].label.mean(),
                "mean_predicted": np.mean([run.probability.mean() for run in here]),
                "drift": np.mean([curves.drift(a.probability, b.probability) for a, b in pairs]),
            }


def external(scores: Scores) -> Rows:
    for model, study, runs in scores.family(EXTERNAL):
        yield {"trained_on": study, "model": model, **scores.estimate(runs).row(*SHOWN, "brier")}
