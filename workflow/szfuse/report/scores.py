"""A study's predictions, arranged for the tables."""

from collections.abc import Iterator
from typing import Any

from szfuse.evaluation.estimates import MIN_PEOPLE, Runs, Scorer, split_runs
from szfuse.evaluation.results import Results

Rows = Iterator[dict[str, Any]]
LEARNING, EXTERNAL = "learning_", "external_"
SCHEMES = ("cv", "holdout", "site", "permutation", LEARNING, EXTERNAL)


class Scores:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.scorer = Scorer(results.samples.frame, results.study.evaluation.seed)
        self.estimate = self.scorer.estimate
        rank = {model: number for number, model in enumerate(results.recipes)}
        runs = split_runs(results.predictions)
        self.runs = dict(sorted(runs.items(), key=lambda item: rank.get(item[0].model, len(rank))))
        tasks = {*recipe.tasks for recipe in results.recipes.values()}
        unscored = tasks - {source.task for source in runs}
        self.rare = unscored | {
            source.task
            for source, each in runs.items()
            if source.task and self.scorer.people(each[0].sample) < MIN_PEOPLE
        }
        """Tasks are parts of file names, so one that few people have could be a person's name."""
        self.headline = self.scheme("cv")

    def scheme(self, name: str) -> dict[str, Runs]:
        """Each model's whole predictions under one scheme."""
        return {
            source.model: runs
            for source, runs in self.runs.items()
            if source.scheme == name and source.task is None
        }

    def family(self, prefix: str) -> Iterator[tuple[str, str, Runs]]:
        """The model, the rest of the scheme's name, and the predictions, for schemes so named."""
        for (model, scheme, task), runs in self.runs.items():
            if scheme.startswith(prefix) and task is None:
                yield model, scheme.removeprefix(prefix), runs
