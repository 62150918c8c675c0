"""Controls: can the label be told from covariates, site, recording properties or missingness alone?"""

from typing import Any

import numpy as np
import pandas as pd

from szfuse.evaluation.estimates import MIN_PEOPLE, Run, Scorer
from szfuse.evaluation.results import Results
from szfuse.explain.confounds import confounds
from szfuse.explain.exhibit import Exhibit, Finding, Table
from szfuse.stats.association import association_p
from szfuse.stats.metrics import auc
from szfuse.stats.splits import Split

ALPHA = 0.01
"""For each control, so that a clean study with all four is flagged under 4 times in 100."""
LEAST_AUC = 0.6
"""In a large cohort, an association can be certain and yet too weak to explain a result."""
MAX_LEVELS = 50
RIDGE = 0.25
NAMED = 4

ADVICE = {
    "covariates": "A model may be reading this instead of the illness. Match the classes, or "
    "remove the covariates inside the fold.",
    "site": "A model may be recognising the site instead of the illness. Trust only scores "
    "within a site, or at a site that was left out.",
    "recording properties": "Part of any score may come from equipment, procedure or muscle "
    "activity. Check whether the classes were recorded alike.",
    "missingness": "A model may be reading who has data instead of what the data says. Rerun "
    "on the people who have it all.",
}


def analyse(results: Results) -> list[Exhibit]:
    if len(np.unique(results.labels)) < 2:
        return []
    findings: list[Exhibit] = []
    totals, details = [], []
    tester = _Tester(results)
    for control, frame in confounds(results).items():
        varied = frame.loc[:, frame.nunique() > 1]
        if varied.columns.empty:
            caption = f"{control.capitalize()} alone cannot give the label away: nothing varies."
            findings.append(_finding(control, caption, warning=False))
            continue
        total, variables = tester.test(varied)
        totals.append({"control": control} | total)
        details += [{"control": control} | row for row in variables]
        findings.append(_finding(control, _sentence(control, total, variables), total["flagged"]))
    if not totals:
        return findings
    together = Table(
        name="controls",
        title="Each control alone",
        section="controls",
        frame=pd.DataFrame(totals),
        caption="Ridge regression on the first repeat's folds. An AUC under 0.5 is what pooled "
        f"folds give when there is nothing to learn. A control is flagged when p is under {ALPHA} "
        f"and it, or its strongest variable, reaches AUC {LEAST_AUC}.",
    )
    singly = Table(
        name="control_variables",
        title="Each variable of the controls",
        section="controls",
        frame=pd.DataFrame(details),
        caption="The classes' means, and the AUC of each variable alone. P-values are "
        "Bonferroni-corrected within the control.",
    )
    return [*findings, together, singly]


def _finding(control: str, caption: str, warning: bool) -> Finding:
    name, title = f"control_{control.replace(' ', '_')}", f"{control.capitalize()} alone"
    return Finding(name=name, title=title, caption=caption, warning=warning, section="controls")


class _Tester:
    def __init__(self, results: Results) -> None:
        self.labels, self.groups = results.labels, results.samples.groups
        self.people = results.samples.frame["id"]
        self.folds = results.folds()
        self.scorer = Scorer(results.samples.frame, results.study.evaluation.seed)

    def test(self, frame: pd.DataFrame) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        """The control as a whole, and its variables with the strongest first."""
        columns = {name: _as_numbers(values) for name, values in frame.items()}
        together = np.hstack(list(columns.values()))
        tests = len(columns) + (len(columns) > 1)
        scores = {name: _held_out(each, self.labels, self.folds) for name, each in columns.items()}
        variables = [
            {"variable": name, **self._means(frame[name]), "auc": auc(self.labels, scores[name])}
            | {"p": self._p(each) * tests}
            for name, each in columns.items()
        ]
        variables.sort(key=lambda row: row["p"])
        variables = [row | {"p": min(1.0, row["p"])} for row in variables]
        strongest = variables[0]
        total = self._auc(_held_out(together, self.labels, self.folds), "auc")
        total |= {"strongest": strongest["variable"]}
        total |= self._auc(scores[strongest["variable"]], "strongest_auc")
        p = min(strongest["p"], self._p(together) * tests)
        flagged = p < ALPHA and max(total["auc"], strongest["auc"]) >= LEAST_AUC
        return total | {"p": p, "flagged": bool(flagged)}, variables

    def _p(self, columns: np.ndarray) -> float:
        p = association_p(_standardised(columns, columns), self.labels, self.groups)
        return 1.0 if np.isnan(p) else p

    def _auc(self, scores: np.ndarray, name: str) -> dict[str, Any]:
        zeros = np.zeros(len(scores))
        found = self.scorer.estimate(
            (Run(0, np.arange(len(zeros)), zeros, self.labels, scores, zeros),)
        )
        low, high = found.interval["auc"]
        return {name: found.value["auc"], f"{name}_low": low, f"{name}_high": high}

    def _means(self, values: pd.Series) -> dict[str, float]:
        means = {}
        for label, side in enumerate(("negative", "positive")):
            known = values.notna() & (self.labels == label)
            public = values.dtype == float and self.people[known].nunique() >= MIN_PEOPLE
            means[f"{side}_mean"] = values[known].mean() if public else np.nan
        return means


def _as_numbers(values: pd.Series) -> np.ndarray:
    """A number as it is; text as an indicator for each common value. Blanks stay NaN."""
    if pd.api.types.is_numeric_dtype(values):
        return values.to_numpy(float)[:, None]
    counts = values.value_counts().sort_index().nlargest(MAX_LEVELS)
    indicators = np.column_stack([values == level for level in counts.index])
    return np.where(values.isna().to_numpy()[:, None], np.nan, indicators)


def _standardised(columns: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Scaled as the training rows are. Outliers are drawn in, and a blank becomes the mean."""
    scaled = np.zeros(columns.shape)
    for index, seen in enumerate(training.T):
        if not len(seen := seen[np.isfinite(seen)]):
            continue
        low, high = np.quantile(seen, [0.05, 0.95])
        low, high = (low, high) if low < high else (seen.min(), seen.max())
        if high - low > 1e-9 * max(abs(low), abs(high)):
            seen = seen.clip(low, high)
            scaled[:, index] = (columns[:, index].clip(low, high) - seen.mean()) / seen.std()
    return np.nan_to_num(scaled)


def _held_out(columns: np.ndarray, labels: np.ndarray, folds: list[Split]) -> np.ndarray:
    """Each sample's score from a ridge regression that did not see it."""
    scores = np.zeros(len(labels))
    for train, test in folds:
        scaled = _standardised(columns, columns[train])
        seen = scaled[train]
        spread = seen.T @ seen + RIDGE * len(train) * np.eye(seen.shape[1])
        scores[test] = scaled[test] @ np.linalg.solve(spread, seen.T @ labels[train])
    return scores.round(10)


def _sentence(control: str, total: dict[str, Any], variables: list[dict[str, Any]]) -> str:
    def area(name: str) -> str:
        low, high = total[f"{name}_low"], total[f"{name}_high"]
        return f"AUC {total[name]:.2f} (95% interval {low:.2f} to {high:.2f})"

    subject = f"{control.capitalize()} alone"
    if not total["flagged"]:
        if total["p"] < ALPHA:
            return f"{subject} told the classes apart, but only weakly: {area('auc')}."
        below = " Under 0.5, nothing was learned." if total["auc_high"] < 0.5 else ""
        return f"{subject} did not clearly tell the classes apart: {area('auc')}.{below}"
    cause = f"The variable behind it is “{total['strongest']}”."
    if len(variables) > 1:
        cause = f"The strongest variable is “{total['strongest']}”, with {area('strongest_auc')}."
    if others := [row for row in variables[1:] if row["p"] < ALPHA][:NAMED]:
        listed = ", ".join(f"“{row['variable']}” ({row['auc']:.2f})" for row in others)
        cause += f" The classes also differ in {listed}."
    return f"{subject} told the classes apart, with {area('auc')}. {cause} {ADVICE[control]}"
