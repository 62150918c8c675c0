from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from relapse_studies import day, samples_of, study_of

from szfuse.config.relapse import QTable
from szfuse.datasets import simulated_relapse
from szfuse.explain import q_table, relapse
from szfuse.stats.alerts import alerts_at
from szfuse.stats.q_learning import TERMINAL, q_values
from szfuse.stats.splits import fold_numbers, folds_of


def test_alerts_never_pass_their_rate():
    rng = np.random.default_rng(0)
    for _ in range(50):
        probability, rate = rng.integers(0, 12, 30) / 12, rng.random()
        alert = alerts_at(probability, rate)
        assert alert.mean() <= rate < (probability >= probability[~alert].max()).mean()
    assert alerts_at(np.arange(100), 0.29).sum() == 29


def test_sensitivity_and_days_of_warning_match_a_worked_table():
    """Alerts at 40% of ten visits. Of three relapses, two are warned of, by 60 and 10 days."""
    rows = [
        ("ann", 0, 0.9, 120),  # a false alarm: the relapse is past the window
        ("ann", 30, 0.2, 90),
        ("ann", 60, 0.8, 60),
        ("ann", 90, 0.7, 30),
        ("ann", 200, 0.1, 20),
        ("bob", 0, 0.6, 10),
        *[("cy", date, 0.3, np.nan) for date in range(4)],
    ]
    table = pd.DataFrame(rows, columns=["id", "date", "probability", "days_to_relapse"])
    table = table.assign(date=table["date"].map(day), label=(table["days_to_relapse"] <= 90) * 1)
    headline = table.assign(model="m", scheme="cv", task=None, repeat=0, sample=table.index)
    results = SimpleNamespace(
        study=study_of(evaluation={"alert_rate": 0.4}),
        samples=SimpleNamespace(groups=table["id"].to_numpy()),
        cohort=SimpleNamespace(outcomes=table),
        predictions=pd.concat([headline, headline.assign(scheme="federated", probability=0.5)]),
        recipes={"m": SimpleNamespace(kind="logistic")},
    )
    alerts, _, risk = relapse.analyse(results)
    expected = {"sensitivity": 3 / 5, "precision": 3 / 4, "alert_rate": 0.4, "relapses": 3}
    expected |= {"share_warned": 2 / 3, "warning_days_median": 35}
    assert alerts.frame.iloc[0][list(expected)].to_dict() == pytest.approx(expected)
    assert risk.private
    assert [label.get_text() for label in risk.figure.axes[0].get_yticklabels()] == [
        "ann",
        "bob",
        "cy",
    ]


def test_q_values_are_where_the_step_by_step_update_settles():
    rng = np.random.default_rng(0)
    state, action, following = rng.integers(0, [[3], [2], [3]], (3, 200))
    reward = (rng.random(200) < 0.9 - 0.2 * state + 0.1 * action) * 1
    following[reward == 0] = TERMINAL
    q, seen = np.zeros((3, 2)), np.zeros((3, 2))
    for step in np.tile(np.arange(200), 150):
        cell = state[step], action[step]
        seen[cell] += 1
        target = reward[step] + 0.5 * (q[following[step]].max() if reward[step] else 0)
        q[cell] += (target - q[cell]) * min(1, 5 / seen[cell])
    found = q_values(state, action, reward, following, np.ones((3, 2), dtype=bool), 0.5)
    np.testing.assert_allclose(found, q, atol=0.01)


def test_the_q_table_steps_by_windows_and_hides_cells_of_few_people():
    rows = [
        row
        for person in "abcde"
        for row in [
            (person, 0, 0.01, "wait", 0),  # leads to day 30, not to day 10
            (person, 10, 0.1, None, 0),
            (person, 30, 0.9, "call", int(person == "a")),  # nothing follows: the level stays
        ]
    ]
    visits = pd.DataFrame([*rows, ("f", 0, 0.9, "see Dr Rare", 0)])
    visits.columns = ["id", "date", "probability", "action", "label"]
    visits["date"] = visits["date"].map(day)
    table = q_table.tabulate(visits, 30, QTable(action="x", discount=0.5))
    assert table[["risk", "action", "people"]].to_numpy().tolist() == [
        ["stable", "wait", 5],
        ["high", "call", 5],
    ]
    high = 0.8 / (1 - 0.5 * 0.8)
    np.testing.assert_allclose(table["q"], [1 + 0.5 * high, high])


def test_the_q_table_shows_an_action_that_works(tmp_path, monkeypatch):
    monkeypatch.setitem(simulated_relapse.LOG_HAZARD_RATIOS, "contact", -3)
    simulated_relapse.write(tmp_path, 800, 1.2, np.random.default_rng(0))
    study = study_of(30, evaluation={"q_table": {"action": "contact", "min_people": 1}})
    samples, outcomes = samples_of(tmp_path, study)
    labels = outcomes["label"].to_numpy()
    folds = folds_of(fold_numbers(labels, samples.groups, 5, 0))
    results = SimpleNamespace(study=study, samples=samples, labels=labels, folds=lambda: folds)
    table = q_table.analyse(results)[0].frame.set_index(["risk", "action"])
    for risk in ("low", "moderate"):
        extra, usual = table.loc[(risk, "extra")], table.loc[(risk, "usual")]
        assert extra["relapse_rate"] < usual["relapse_rate"] / 3
        assert extra["q"] > usual["q"]
