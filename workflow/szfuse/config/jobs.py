"""What the planner tells each job. A job's settings are these objects, as JSON."""

from typing import Any

from szfuse.config.base import Settings
from szfuse.config.study import Study


class Shelf(Settings):
    """One per-recording step with its settings, and where its artefacts lie."""

    step: str
    modality: str
    settings: dict[str, Any]
    folder: str
    key: str


class Recording(Settings):
    """A raw recording. Its `key` covers its content, its side files and its reading options."""

    id: str
    modality: str
    task: str | None
    date: str | None
    file: str
    options: dict[str, Any]
    content: str
    key: str


class Recipe(Settings):
    """All that is needed to make an unfitted model."""

    kind: str
    settings: dict[str, Any]
    inputs: tuple[str, ...]
    tasks: tuple[str, ...] = ()
    """The tasks to fuse, if the model reads one kind of recording that has several."""


class Fit(Settings):
    """One fit of a recipe. The scheme `final` trains on everyone."""

    scheme: str
    repeat: int = 0
    fold: int = 0


class BatchJob(Settings):
    raw: str
    recordings: tuple[Recording, ...]
    layouts: dict[str, dict[str, Any]]
    shelves: tuple[Shelf, ...]
    """With first steps first."""


class SentimentJob(Settings):
    raw: str
    study: Study
    memory: str
    """Where scores are kept by the hash of their text, so that one new entry costs one score."""


class CohortJob(Settings):
    raw: str
    recordings: tuple[Recording, ...]
    layouts: dict[str, dict[str, Any]]
    shelves: dict[str, Shelf]
    study: Study
    hashes: dict[str, str]
    """The content of each table."""
    strays: dict[str, str]
    """Files that fit a pattern, with an id that no participant has."""
    sentiment: str | None = None
    labelled: bool = True


class FitJob(Settings):
    model: str
    recipe: Recipe
    variants: dict[str, Recipe]
    fits: tuple[Fit, ...]
    cohort: str
    shelves: dict[str, Shelf]
    resume: str
    keeps_folds: bool
    """Whether to save the first repeat's models."""


class TransferJob(Settings):
    model: str
    scheme: str
    model_folder: str
    raw: str
    study: Study
    cohort: str


class ResultsJob(Settings):
    """An analysis, the summary or the report."""

    name: str
    raw: str
    study: Study
    cohort: str
    shelves: dict[str, Shelf]
    recipes: dict[str, Recipe]
    fits: dict[str, tuple[str, ...]]
    analysis: str | None = None
    summary: str | None = None
    analyses: tuple[str, ...] = ()


class PublishJob(Settings):
    results: str
    sources: tuple[tuple[str, str], ...]
    """Each keyed folder, and the place under `results` that its files are copied to."""
    record: str
    ingredients: dict[str, dict[str, str]]
