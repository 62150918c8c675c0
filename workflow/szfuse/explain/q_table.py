"""The exploratory Q table: states are levels of forecast risk, and a step is one window."""

from __future__ import annotations

import numpy as np
import pandas as pd

from szfuse.config.base import suggest
from szfuse.config.relapse import QTable, RelapseTarget
from szfuse.errors import UserError
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Table
from szfuse.explain.forecasts import main_model, risk_by_visit
from szfuse.inputs.visits.timeline import count_until, days_until, stamps
from szfuse.stats.q_learning import TERMINAL, q_values

LEVELS = ("stable", "low", "moderate", "high")
MAX_ACTIONS = 12


def analyse(results: Results) -> list[Exhibit]:
    settings, target = results.study.evaluation.q_table, results.study.target
    assert settings is not None and isinstance(target, RelapseTarget)
    model, columns = settings.model or main_model(results), results.samples.table("visits")
    for key, name, known in (
        ("model", model, results.recipes),
        ("action", settings.action, columns),
    ):
        if name not in known:
            raise UserError(
                f"evaluation.q_table.{key}: there is no '{name}'. {suggest(name, known)}"
            )
    visits = risk_by_visit(results, model)
    visits["action"] = _actions(columns[settings.action])
    return [
        Table(
            name="q_table",
            title=f"Exploratory Q table of '{settings.action}'",
            caption="Not advice: clinicians choose actions for reasons that the data may not hold,"
            f" so a difference here is no treatment effect. Levels come from {model}. Q is the"
            f" expected number of {target.within_days}-day windows before a relapse, discounted by"
            f" {settings.discount:g}. Cells of fewer than {settings.min_people} people are left out.",
            frame=tabulate(visits, target.within_days, settings),
        )
    ]


def tabulate(visits: pd.DataFrame, window: int, settings: QTable) -> pd.DataFrame:
    """`visits` has `id`, `date`, `label`, `probability` and `action`, sorted by id and date.

    A window without relapse earns 1, and leads to the level at the first visit after it. If no
    visit follows within another window, the level is taken to stay.
    """
    state = np.digitize(visits["probability"], settings.levels)
    at = stamps(visits["id"], visits["date"], pd.Index(visits["id"].unique()))
    seen_again = days_until(at, at + window - 1) <= window
    following = state[np.where(seen_again, count_until(at, at + window - 1), np.arange(len(at)))]
    action, names = pd.factorize(visits["action"], sort=True)
    steps = visits.assign(
        state=state,
        action=action,
        reward=1 - visits["label"],
        following=np.where(visits["label"] == 1, TERMINAL, following),
    )[action >= 0]
    cells = steps.groupby(["state", "action"], as_index=False).agg(
        visits=("id", "size"), people=("id", "nunique"), relapse_rate=("label", "mean")
    )
    cells = cells[cells["people"] >= settings.min_people]
    trusted = np.zeros((len(LEVELS), max(len(names), 1)), dtype=bool)
    trusted[cells["state"], cells["action"]] = True
    arrays = {name: steps[name].to_numpy() for name in ("state", "action", "reward", "following")}
    q = q_values(**arrays, trusted=trusted, discount=settings.discount)
    return cells.assign(
        state=np.array(LEVELS)[cells["state"]],
        action=np.asarray(names.astype(str))[cells["action"]],
        q=q[cells["state"], cells["action"]],
    ).rename(columns={"state": "risk"})


def _actions(column: pd.Series) -> pd.Series:
    """A dose or another number with many values is cut into thirds."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > MAX_ACTIONS:
        return pd.qcut(column, 3, duplicates="drop")
    return column
