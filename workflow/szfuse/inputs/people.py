"""The participants table: who is in the study, with which label, site and family."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from szfuse.config.base import suggest
from szfuse.config.study import ClassTarget, Study
from szfuse.errors import UserError
from szfuse.inputs.scales import check_scales
from szfuse.inputs.tables.reader import read_table

MAX_PEOPLE = 100_000
KEPT = ("", "0", "no", "n", "false")


@dataclass
class People:
    frame: pd.DataFrame
    """Sorted by id: `id`, `family`, `site`, and when labelled `label` or `followed_until`."""
    columns: pd.DataFrame
    """The same people's rows of the table."""
    left_out: dict[str, str]
    """The other people's ids, each with the reason."""
    classes: tuple[str, str]


def read_people(study: Study, raw: Path, *, labelled: bool = True) -> People:
    settings, target = study.participants, study.target
    label = target.column if isinstance(target, ClassTarget) else None
    ends = [] if isinstance(target, ClassTarget) or not labelled else [target.followed_until]
    text = [
        c for c in (label if labelled else None, study.site, settings.family, settings.exclude) if c
    ]
    extra = [*kind.person_columns() for kind in study.recordings.values()]
    others = [
        c for c in dict.fromkeys([*study.covariates, *study.describe, *extra]) if c not in text
    ]
    table = read_table(raw, settings, settings.id, text=text, dates=ends, others=others)
    if len(table) > MAX_PEOPLE:
        raise UserError(
            f"{settings.file} lists over {MAX_PEOPLE:,} people, the limit. Split the study."
        )
    check_scales(table[others], settings.file)

    frame = pd.DataFrame({"id": table["id"], "family": _spelled_alike(table, settings.family)})
    frame["site"] = _spelled_alike(table, study.site)
    reasons = pd.Series("", index=table.index)
    if settings.exclude:
        marked = ~_spelled_alike(table, settings.exclude).map(_canonical).isin(KEPT)
        reasons[marked] = "marked for exclusion"
    classes = ("stable", "relapse")
    if ends:
        frame["followed_until"] = table[ends[0]]
    if isinstance(target, ClassTarget) and labelled:
        values = _spelled_alike(table, target.column).where(reasons == "", "")
        frame["label"], classes = _labels(values, target, settings.file)
        reasons[(reasons == "") & (values == "")] = "no label"
        reasons[(reasons == "") & (frame["label"] < 0)] = "in neither class"
    if study.site and labelled and (blank := (frame["site"] == "") & (reasons == "")).any():
        raise UserError(
            f"{settings.file}, row {blank.idxmax()}: the site '{study.site}' is blank. Fill it in."
        )
    order = frame[reasons == ""].sort_values("id").index
    left_out = dict(sorted(zip(table["id"][reasons != ""], reasons[reasons != ""], strict=True)))
    kept = (part.loc[order].reset_index(drop=True) for part in (frame, table))
    return People(next(kept), next(kept), left_out, classes)


def _canonical(value: str) -> str:
    """`Control `, `control`; `1`, `1.0`, `01`: each set is one value."""
    text = " ".join(value.split()).casefold()
    whole = text.removesuffix(".0").removesuffix(",0")
    return str(int(whole)) if whole.isdecimal() else text


def _spelled_alike(table: pd.DataFrame, column: str | None) -> pd.Series:
    """A column as text, each value in its most common spelling; empty text where it is blank."""
    if column is None:
        return pd.Series("", index=table.index)
    values = table[column].fillna("").astype(str).str.strip()
    counts = values.value_counts().sort_index().sort_values(kind="stable")
    spelling = {_canonical(str(value)): value for value in counts.index}
    return values.map(lambda value: spelling[_canonical(value)])


def _labels(
    values: pd.Series, target: ClassTarget, file: str
) -> tuple[np.ndarray, tuple[str, str]]:
    """1, 0, or -1 for neither class; and the classes' names."""
    found = {_canonical(value): value for value in sorted(set(values) - {""})}
    place = f"{file}, column '{target.column}'"
    for role, wanted in [
        ("positive", target.positive),
        *(("negative", n) for n in target.negative or ()),
    ]:
        if _canonical(wanted) not in found:
            raise UserError(
                f"{place}: nobody has the {role} class '{wanted}'. "
                f"{suggest(wanted, found.values())} Set it as `target.{role}`."
            )
    positive = found.pop(_canonical(target.positive))
    if target.negative and _canonical(target.positive) in map(_canonical, target.negative):
        raise UserError(
            f"'{positive}' is both the positive and a negative class. Correct `target`."
        )
    negatives = [found[_canonical(n)] for n in target.negative or ()] or list(found.values())
    if not negatives:
        raise UserError(f"{place}: everyone is '{positive}'. A study needs people of two classes.")
    if len(negatives) > 1 and not target.negative:
        raise UserError(
            f"{place}: beside '{positive}' it holds {len(negatives)} values, such as "
            f"{', '.join(map(repr, negatives[:5]))}. Correct any typing error, or list the ones to "
            "compare with as `target.negative`."
        )
    labels = np.select([values == positive, values.isin(negatives)], [1, 0], -1)
    return labels, (" or ".join(negatives), positive)


def check_enough(
    labels: np.ndarray, groups: np.ndarray, classes: tuple[str, str], folds: int
) -> None:
    """Every fold must test on both classes."""
    for label, name in enumerate(classes):
        if (count := len(np.unique(groups[labels == label]))) < folds:
            fewer = f"lower `evaluation.folds` to {count}, or " if count >= 2 else ""
            raise UserError(
                f"There are too few people for {folds} folds: the class '{name}' has {count} "
                f"(a family counts once). To go on, {fewer}add people."
            )


def group_numbers(frame: pd.DataFrame) -> np.ndarray:
    """A number for each family, and for each person without one."""
    names = ("f" + frame["family"]).where(frame["family"] != "", "p" + frame["id"])
    return pd.factorize(names)[0]


def survey_people(study: Study, raw: Path, labelled: bool) -> dict[str, Any]:
    """What the planner needs to know of the people, as JSON."""
    people = read_people(study, raw, labelled=labelled)
    frame = people.frame
    if "label" in frame:
        labels = frame["label"].to_numpy()
        check_enough(labels, group_numbers(frame), people.classes, study.evaluation.folds)
    rows = people.columns.astype(object).where(people.columns.notna(), None).to_dict("records")
    options = {
        id: {
            name: kind.reading_options(site or None, row) for name, kind in study.recordings.items()
        }
        for id, site, row in zip(frame["id"], frame["site"], rows, strict=True)
    }
    return {
        "options": options,
        "left_out": list(people.left_out),
        "sites": int(frame["site"].nunique()),
    }
