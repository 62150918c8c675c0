"""Inputs that would leak the label, which the cohort refuses."""

import numpy as np
import pandas as pd

from szfuse.config.study import ClassTarget, Study
from szfuse.errors import Problems, UserError
from szfuse.evaluation.cohort import Cohort

# A column that only a few people filled in can fall in one class by chance.
TELLING_SHARE = 0.25
TELLING_PEOPLE = 5
# Below this many people, a two-valued column can equal the label by chance.
COPY_PEOPLE = 20


def refuse_copies(recordings: pd.DataFrame) -> None:
    """One recording under two ids would be on both sides of a split."""
    known = recordings.dropna(subset="fingerprint")
    shared = known[known.groupby("fingerprint")["id"].transform("nunique") > 1]
    messages = [
        f"{' and '.join(copies['file'])} hold the same recording under different ids, which would "
        "leak across folds. Remove the wrong one."
        for _, copies in shared.groupby("fingerprint", sort=False)
    ]
    if messages:
        raise UserError(*messages)


def refuse_giveaways(cohort: Cohort, study: Study, problems: Problems) -> None:
    """An input that only one class has, or a copy of the label, gives the diagnosis away."""
    assert isinstance(study.target, ClassTarget)
    samples, labels, classes = cohort.samples, cohort.labels, cohort.facts["classes"]
    for name in study.inputs:
        if len(present := np.unique(labels[samples.has(name)])) < 2:
            who = f"Only the class '{classes[present[0]]}'" if len(present) else "Nobody"
            problems.add(
                f"{who} has the input '{name}', so it cannot tell the classes apart fairly. "
                "Remove it from the study, or add it for both classes."
            )
            return
    for name in ["covariates", *study.tables]:
        table = samples.table(name)
        remedy = (
            "Move them from `covariates` to `describe`"
            if name == "covariates"
            else f"List them in `tables.{name}.drop`"
        )
        counts = np.array([table[labels == label].notna().sum() for label in (0, 1)])
        needed = np.maximum(TELLING_PEOPLE, TELLING_SHARE * np.bincount(labels))[:, None]
        one_sided = (counts.min(axis=0) == 0) & (counts >= needed).any(axis=0)
        copies = [c for c in table if c == study.target.column or _is_label(table[c], labels)]
        for columns, fault in [
            (
                list(table.columns[one_sided]),
                "are filled for one class only, so even a blank reveals the label",
            ),
            (copies, "repeat the label"),
        ]:
            if columns:
                more = f" and {len(columns) - 8} more" if len(columns) > 8 else ""
                problems.add(
                    f"In {name}, the columns {', '.join(columns[:8])}{more} {fault}. {remedy}."
                )


def _is_label(column: pd.Series, labels: np.ndarray) -> bool:
    codes, values = pd.factorize(column)
    known = codes >= 0
    if len(values) != 2 or np.bincount(labels[known], minlength=2).min() < COPY_PEOPLE / 2:
        return False
    return len(np.unique(codes[known] == labels[known])) == 1
