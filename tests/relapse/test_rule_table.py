from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from szfuse.config.rule_table import RuleTableSettings
from szfuse.errors import UserError
from szfuse.inputs.samples import Inputs
from szfuse.models.base import Context
from szfuse.models.rule_table import RuleTable


def samples_of(**tables):
    frames = {name: pd.DataFrame(table) for name, table in tables.items()}
    people = np.arange(len(next(iter(frames.values()))))
    return Inputs(pd.DataFrame({"id": people.astype(str), "group": people}), frames).samples


def levels(samples, **settings):
    model = RuleTable(RuleTableSettings(**settings), list(samples.inputs.tables))
    return np.array([*model.settings.levels, "unknown"])[model.levels(samples)].tolist()


def test_the_relapse_example():
    rows = {
        (95, 1.0, 0, 8): "high",
        (75, 0.5, 6, 8): "high",
        (94, 0.6, 5, 5): "moderate",
        (None, 0.2, None, 8): "low",
        (74, 0.6, 5, 6): "stable",
        (None, None, None, None): "unknown",
    }
    table = pd.DataFrame(list(rows), columns=["panss_total", "adherence", "stress", "sleep"])
    assert levels(samples_of(visits=table), columns={"sleep_hours": "sleep"}) == list(rows.values())


def test_the_early_detection_example():
    rows = [(4, 1, 4, 1, 1, 1), (7, 1, 1, 3, 3, 1), (1, 1, 1, 1, 1, 3), (2, 2, 2, 2, 2, 2)]
    table = pd.DataFrame(
        rows, columns=[f"panss_{item}" for item in ("p1", "p2", "p3", "n2", "n4", "n5")]
    )
    found = levels(samples_of(scales=table), example="early_detection")
    assert found == ["high", "moderate", "low", "no risk"]


def test_own_rules_test_words_and_ranges_in_any_table():
    samples = samples_of(
        visits={"drug": ["None", "none", "depot", None], "age": [0, 0, 0, 0]},
        covariates={"age": [20, 31, 20, 20]},
    )
    when = {"drug": {"one_of": ["NONE"]}, "covariates.age": {"above": 17, "at_most": 30}}
    assert levels(samples, rules=[{"level": "high", "when": when}]) == ["high", *["stable"] * 3]
    for column, message in [
        ("age", "visits.age or covariates.age"),
        ("drug", "holds words"),
        ("drugs", "Did you mean 'drug'"),
        ("age > 1 or True", "no table has a column"),
    ]:
        with pytest.raises(UserError, match=message):
            levels(samples, rules=[{"level": "high", "when": {column: {"above": 1}}}])


def test_levels_get_their_training_rates_in_the_rules_order(tmp_path):
    rules = [
        {"level": name, "when": {"x": {"at_least": x}}}
        for x, name in ((3, "c"), (2, "b"), (1, "a"))
    ]
    rates = [0.1, 0.4, 0.2, 0.7]
    labels = np.concatenate([np.arange(1000) < 1000 * rate for rate in rates]).astype(int)
    model = RuleTable(RuleTableSettings(rules=rules), ["visits"])
    model.fit(samples_of(visits={"x": np.repeat([0, 1, 2, 3], 1000)}), labels, Context())
    model.save(tmp_path)
    loaded = RuleTable(model.settings, ["visits"])
    loaded.load(tmp_path)
    probability = loaded.predict(samples_of(visits={"x": [0, 1, 2, 3, None]}))
    np.testing.assert_allclose(probability, [0.1, 0.3, 0.3, 0.7, 0.35], atol=1e-3)
    assert (probability[:4] >= model.threshold).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"alert_from": "hgih"}, "Did you mean 'high'"),
        ({"columns": {"sleep_hour": "x"}}, "Did you mean 'sleep_hours'"),
        ({"rules": [{"level": "a", "when": {"x": {}}}]}, "needs a test"),
        ({"rules": [{"level": "a", "need": 2, "when": {"x": {"above": 1}}}]}, "need is 2"),
    ],
)
def test_mistaken_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        RuleTableSettings(**settings)


def test_the_docs_spell_out_the_relapse_example():
    page = (Path(__file__).parents[2] / "docs" / "relapse.md").read_text(encoding="utf-8")
    block = next(part for part in page.split("```") if part.startswith("yaml\nrule_table:"))
    written = YAML(typ="safe").load(block.removeprefix("yaml"))["rule_table"]
    assert RuleTableSettings(**written) == RuleTableSettings()
