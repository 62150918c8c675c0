"""The exploratory Q table: states are levels of forecast risk, and a step is one window."""

import numpy as np
import pandas as pd

from szfuse.config.base import suggest
from szfuse.config.relapse import QTable, RelapseTarget
from szfuse.config.table_models import LogisticSettings
from szfuse.errors import UserError
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Exhibit, Table
from szfuse.inputs.samples import Inputs
from szfuse.inputs.visits.timeline import count_until, days_until, stamps
from szfuse.models.base import Context
from szfuse.models.logistic import Logistic
from szfuse.stats.q_learning import TERMINAL, q_values

LEVELS = ("stable", "low", "moderate", "high")
MAX_ACTIONS = 12


def analyse(results: Results) -> list[Exhibit]:
    settings, target = results.study.evaluation.q_table, results.study.target
    assert settings is not None and isinstance(target, RelapseTarget)
    columns = results.samples.table("visits")
    if settings.action not in columns:
        raise UserError(
            f"evaluation.q_table.action: the visits have no column '{settings.action}'."
            f" {suggest(settings.action, columns)}"
        )
    visits = results.samples.frame.assign(
        label=results.labels,
        probability=_risk_before(settings.action, results),
        action=_actions(columns[settings.action]),
    )
    return [
        Table(
            name="q_table",
            title=f"Exploratory Q table of '{settings.action}'",
            caption="Not advice: clinicians choose actions for reasons that the data may not hold,"
            " so a difference here is no treatment effect. Levels come from a logistic forecast on"
            " the tables, without the action and without the person in training. Q is the"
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


def _risk_before(action: str, results: Results) -> np.ndarray:
    """A forecast that saw the action would sort its effect into the levels, and leave none to show."""
    inputs, labels = results.samples.inputs, results.labels
    tables = {name: inputs.tables[name] for name in results.study.table_names}
    tables["visits"] = tables["visits"].assign(**{action: np.nan})
    samples, risk = Inputs(inputs.frame, tables).samples, np.empty(len(labels))
    for train, test in results.folds():
        model = Logistic(LogisticSettings(), list(tables))
        model.fit(samples.take(train), labels[train], Context())
        risk[test] = model.predict(samples.take(test))
    return risk


def _actions(column: pd.Series) -> pd.Series:
    """A dose or another number with many values is cut into thirds."""
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > MAX_ACTIONS:
        return pd.qcut(column, 3, duplicates="drop")
    return column
