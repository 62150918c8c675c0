"""The settings of `rule_table`, and two example tables.

The CNN-Transformer paper names the inputs and the levels of its two algorithms, but gives no rule.
The cut-offs here are this project's own, and are not clinically validated.
"""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from szfuse.config.base import Settings, suggest
from szfuse.config.model import ModelSettings
lazy from szfuse.config.study import Study

_PSYCHOTIC = ("panss_p1", "panss_p2", "panss_p3")  # delusions, disorganisation, hallucinations
_WITHDRAWN = ("panss_n2", "panss_n4", "panss_n5")  # emotional, social, abstract thinking
_MILD = {item: {"at_least": 3} for item in _PSYCHOTIC + _WITHDRAWN}
_STRAINS = {
    "panss_total": {"at_least": 75},
    "adherence": {"below": 0.6},
    "stress": {"at_least": 6},
    "sleep_hours": {"below": 6},
}
EXAMPLES: dict[str, dict[str, Any]] = {
    "early_detection": {
        "rules": [
            {"level": "high", "need": 2, "when": {item: {"at_least": 4} for item in _PSYCHOTIC}},
            {"level": "moderate", "need": 3, "when": _MILD},
            {"level": "low", "need": 1, "when": _MILD},
        ],
        "otherwise": "no risk",
    },
    "relapse": {
        "rules": [
            {"level": "high", "when": {"panss_total": {"at_least": 95}}},
            {"level": "high", "need": 3, "when": _STRAINS},
            {"level": "moderate", "need": 2, "when": _STRAINS},
            {"level": "low", "need": 1, "when": _STRAINS},
        ],
        "otherwise": "stable",
    },
}


class Condition(Settings):
    """Tests of one cell, all of which must hold. A blank cell passes none."""

    at_least: float | None = None
    """The cell is this number or more."""
    above: float | None = None
    """The cell is more than this number."""
    at_most: float | None = None
    """The cell is this number or less."""
    below: float | None = None
    """The cell is less than this number."""
    one_of: tuple[str, ...] | None = None
    """The cell is one of these words or numbers, whatever its case."""

    @model_validator(mode="after")
    def _tests_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("a condition needs a test, such as {at_least: 4}")
        return self


class Rule(Settings):
    """One row of the table."""

    level: str
    """The level of risk that the rule gives."""
    when: dict[str, Condition] = Field(min_length=1)
    """A condition for each column. Write `table.column` if two tables share a heading."""
    need: int | None = Field(None, ge=1)
    """How many of the conditions must hold. By default, all."""

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.need and self.need > len(self.when):
            raise ValueError(f"need is {self.need}, but there are {len(self.when)} conditions")
        return self


class RuleTableSettings(ModelSettings):
    """Levels of risk from fixed rules. Only each level's probability is learned."""

    example: Literal["relapse", "early_detection"] = "relapse"
    """The example table to use if there are no `rules`. Neither is clinically validated."""
    rules: tuple[Rule, ...] = Field((), min_length=1)
    """The rules, from the highest level down. The first that holds gives the level."""
    otherwise: str = "stable"
    """The level when no rule holds."""
    columns: dict[str, str] = Field(default_factory=dict)
    """Your heading for each name in the rules that differs, such as `{sleep_hours: sleep}`."""
    alert_from: str | None = None
    """The lowest level that counts as positive. By default, the upper half of the levels do."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_the_example(cls, values: Any) -> Any:
        if not isinstance(values, dict) or "rules" in values:
            return values
        return EXAMPLES.get(str(values.get("example", "relapse")), {}) | values

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        for given, known in (([self.alert_from], self.levels), (self.columns, self.names)):
            for name in given:
                if name is not None and name not in known:
                    raise ValueError(f"the rules have no '{name}'. {suggest(name, known)}")
        return self

    @property
    def levels(self) -> list[str]:
        """From the highest risk to the lowest."""
        ruled = [rule.level for rule in self.rules if rule.level != self.otherwise]
        return [*dict.fromkeys(ruled), self.otherwise]

    @property
    def names(self) -> list[str]:
        """The columns that the rules read."""
        return list(dict.fromkeys([*rule.when for rule in self.rules]))

    def inputs_used(self, study: Study) -> list[str]:
        if tables := study.table_names + ["covariates"] * bool(study.covariates):
            return tables
        raise ValueError(
            "rules read columns, so the study needs `visits`, `tables` or `covariates`"
        )
