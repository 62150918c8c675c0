"""A study: its people, their inputs, the target, how to evaluate, and which models."""

from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    field_validator,
    model_validator,
)

from szfuse.config.base import Settings
from szfuse.config.eeg import Eeg, EegFeatures
from szfuse.config.recordings import Recordings
from szfuse.config.relapse import Journals, QTable, RelapseTarget, Visits
from szfuse.config.speech import Speech
from szfuse.config.tables import FeatureTable, TableFile

NAME = r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$"
Name = Annotated[str, StringConstraints(pattern=NAME)]
Label = Annotated[str, BeforeValidator(lambda v: str(v).lower() if isinstance(v, bool) else v)]
RESERVED_INPUTS = ("eeg", "speech", "covariates", "visits", "history", "journals")


class Participants(TableFile):
    """The table with one row for each person."""

    id: str
    """The column of ids. Other tables are joined on a column of this name, unless they name their own."""
    family: str | None = None
    """A column whose equal values keep people in one fold, such as relatives."""
    exclude: str | None = None
    """A column in which any entry but a blank, 0, no or false leaves the person out."""


class ClassTarget(Settings):
    """A label for each person, from a participants column."""

    column: str
    """The participants column that holds the label."""
    positive: Label
    """The value to detect, such as `schizophrenia`."""
    negative: tuple[Label, ...] | None = None
    """The values to compare with; others are left out. Needed if the column has more than two."""

    @field_validator("negative", mode="before")
    @classmethod
    def _one_or_several(cls, value: Any) -> Any:
        return value if value is None or isinstance(value, list | tuple) else [value]


def _kind_of_target(value: Any) -> str:
    dated = isinstance(value, dict) and {"relapses", "within_days", "followed_until"} & set(value)
    return "<relapse>" if dated or isinstance(value, RelapseTarget) else "<class>"


Target = Annotated[
    Annotated[ClassTarget, Tag("<class>")] | Annotated[RelapseTarget, Tag("<relapse>")],
    Discriminator(_kind_of_target),
]


class Evaluation(Settings):
    """How models are tested."""

    folds: int = Field(5, ge=2, le=20)
    """Folds of people in each repeat."""
    repeats: int = Field(1, ge=1, le=100)
    """How many times the folds are drawn."""
    seed: int = Field(0, ge=0)
    """The seed of every split and every fit."""
    scrutinise: tuple[str, ...] | None = None
    """The models that get permutations and a learning curve. By default, those of kind `auto`."""
    permutations: int = Field(99, ge=0, le=9999)
    """Refits with labels moved between people, on the first repeat's folds."""
    learning_curve: bool = True
    """Refit on a quarter, a half and three quarters of the training people."""
    leave_site_out: bool = True
    """With several sites, test on each in turn. Networks do so only if named in `scrutinise`."""
    holdout_seeds: int = Field(0, ge=0, le=1000)
    """How many stratified 80/20 hold-outs to draw, beside the folds."""
    external: tuple[Name, ...] = ()
    """Other studies whose final models score this study's people."""
    variants: bool = True
    """Fit each model's ablations, such as each table alone."""
    controls: bool = True
    """Test whether covariates, site, recording properties or missingness alone give the label."""
    explain: bool = True
    """Make explanations and pictures of the data."""
    window_split: bool = False
    """Show how far a split by window inflates an EEG score. It never reaches `metrics.json`."""
    prevalence: float | None = Field(None, gt=0, lt=1)
    """The prevalence at which to state predictive values. By default, the cohort's."""
    alert_rate: float = Field(0.1, gt=0, lt=1)
    """The share of visits that may raise an alert, when sensitivity to relapse is stated."""
    q_table: QTable | None = None
    """Tabulate the value of an action at each level of forecast risk. Exploratory."""


class Simulation(Settings):
    """Write the study's raw folder from a simulator. Its numbers are labelled as simulated."""

    people: int = Field(40, ge=4, le=20_000)
    """How many people to invent."""
    effect: float = Field(1.0, ge=0)
    """The size of the planted signal; 0 leaves none."""
    seconds: float = Field(20, ge=2, le=3600)
    """The length of each EEG recording."""
    seed: int = Field(0, ge=0)
    """The simulator's seed."""


class Study(Settings):
    """One study. Paths are relative to its folder under `data/raw/`."""

    participants: Participants
    """The table of people."""
    target: Target
    """What to predict: a class, or a relapse within some days."""
    site: str | None = None
    """The participants column that names each person's site."""
    covariates: tuple[str, ...] = ()
    """Participants columns such as age, sex and education, for controls and models that take them."""
    describe: tuple[str, ...] = ()
    """More participants columns to summarise by class, such as PANSS. No model sees them."""
    eeg: Eeg | None = None
    """EEG recordings."""
    speech: Speech | None = None
    """Speech recordings."""
    tables: dict[Name, FeatureTable] = Field(default_factory=dict)
    """Tables of features with one row for each person, by a name of your choice."""
    visits: Visits | None = None
    """The dated visits at which relapse is forecast."""
    journals: Journals | None = None
    """Dated journal entries."""
    evaluation: Evaluation = Evaluation()
    """How models are tested."""
    models: dict[Name, dict[str, Any] | None]
    """The models, each by its kind or by a name of your choice with a `kind` key."""
    simulate: Simulation | None = None
    """Invent the raw data."""

    @model_validator(mode="after")
    def _parts_agree(self) -> Study:
        if taken := [name for name in self.tables if name in RESERVED_INPUTS]:
            raise ValueError(f"a table cannot be named '{taken[0]}'. Give it another name")
        if isinstance(self.target, RelapseTarget):
            if self.visits is None:
                raise ValueError("a relapse target needs dated visits. Add `visits: {file: ...}`")
            return self
        if self.visits or self.journals:
            raise ValueError("visits and journals need a target with `relapses`")
        if self.target.column in (*self.covariates, self.site):
            raise ValueError(
                f"the target '{self.target.column}' is also a covariate or the site, "
                "which would give the label away. Remove it there"
            )
        return self

    @property
    def recordings(self) -> dict[str, Recordings]:
        """The kinds of recording that the study has."""
        kinds = {"eeg": self.eeg, "speech": self.speech}
        return {name: settings for name, settings in kinds.items() if settings is not None}

    @property
    def table_names(self) -> list[str]:
        """The tables that `Samples.table` offers, but for the covariates."""
        dated = ["visits", "history"] if self.visits else []
        return [*sorted(self.tables), *dated, *(["journals"] if self.journals else [])]

    @property
    def inputs(self) -> list[str]:
        """Every input but the covariates, or those alone if there is nothing else."""
        return [*self.recordings, *self.table_names] or ["covariates"] * bool(self.covariates)

    @property
    def table_files(self) -> list[TableFile]:
        """Every table that the study reads."""
        relapses = self.target.table if isinstance(self.target, RelapseTarget) else None
        tables = [self.participants, *self.tables.values(), self.visits, self.journals, relapses]
        return [table for table in tables if table is not None]

    def of_cohort(self) -> Study:
        """The study without the settings that leave its cohort the same."""
        evaluation = Evaluation(folds=self.evaluation.folds, seed=self.evaluation.seed)
        eeg = self.eeg and self.eeg.model_copy(update={"features": EegFeatures()})
        changes: dict[str, Any] = {
            "models": {},
            "simulate": None,
            "evaluation": evaluation,
            "eeg": eeg,
        }
        return self.model_copy(update=changes)

    @property
    def unit(self) -> Literal["person", "visit"]:
        """What gets a label and a probability."""
        return "visit" if self.visits else "person"
