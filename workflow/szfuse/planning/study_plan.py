"""All the jobs of one study, from its settings and its survey."""

from pathlib import Path
from typing import Any

from szfuse.config.jobs import (
    BatchJob,
    CohortJob,
    FitJob,
    Recipe,
    ResultsJob,
    SentimentJob,
    Shelf,
    TransferJob,
)
from szfuse.errors import UserError
from szfuse.explain.registry import ANALYSES
from szfuse.features.registry import MODALITIES, study_steps
from szfuse.models.registry import references
from szfuse.planning.jobs import STATE, Job, keyed
from szfuse.planning.recipes import Choice, fits_of
from szfuse.planning.shelves import Shelves
from szfuse.planning.survey import Survey
from szfuse.store.keys import key_of
from szfuse.store.memo import Memo


def cohort_spec(found: Survey, shelves: dict[str, Shelf], sentiment: str | None) -> CohortJob:
    return CohortJob(
        raw=found.raw.as_posix(),
        recordings=tuple(found.recordings),
        layouts=found.layouts,
        shelves=shelves,
        study=found.study.of_cohort(),
        hashes=found.hashes,
        strays=found.strays,
        sentiment=sentiment,
        labelled=found.labelled,
    )


class StudyPlan:
    """Every job that reads artefacts of recordings waits for `index`, which waits for the batches."""

    def __init__(self, name: str, found: Survey, choices: dict[str, Choice], memo: Memo) -> None:
        self.name, self.found, self.study, self.memo = name, found, found.study, memo
        self.choices = choices
        self.results = Path("results", name)
        self.shelves = Shelves(found, self.results, memo)
        self.jobs: list[Job] = []
        self.index = Job(name, "index", "recordings")
        self.export = self._export()
        self.cohort = self._cohort()
        self.recipes = {model: choice.recipe(found) for model, choice in choices.items()}
        self.fits = {model: self._fits(model, choice) for model, choice in choices.items()}
        self.transfers: dict[str, list[Job]] = {}

    def final(self, model: str) -> Job:
        """The job that fits a model on everyone."""
        return [job for job in self.fits[model] if ".folds" in job.title][-1]

    def add_transfers(self, source: StudyPlan) -> None:
        """Score this study's people with each of another study's models that its inputs allow."""
        usable = [
            m
            for m, recipe in source.recipes.items()
            if set(recipe.inputs) <= {*self.study.inputs, "covariates"}
        ]
        if not usable or source.study.unit != self.study.unit or source is self:
            raise UserError(
                f"params.yaml, studies.{self.name}.evaluation.external: no model of '{source.name}' "
                "can score this study. Name another study with the same inputs and kind of target."
            )
        for model in usable:
            final = source.final(model)
            spec = TransferJob(
                model=model,
                scheme=f"external_{source.name}",
                model_folder=f"{final.folder}/final",
                raw=self.found.raw.as_posix(),
                study=self.study.of_cohort(),
                cohort=self.cohort.folder,
            )
            key = keyed("transfer", self.memo, spec.scheme, [final.key, self.cohort.key])
            job = self._add(
                "transfer",
                f"{model}.from-{source.name}",
                key,
                spec,
                [final, self.cohort],
                weight=10,
            )
            self.transfers.setdefault(model, []).append(job)

    def finish(self) -> None:
        """Add what follows from the fits."""
        analyses = []
        for name, analysis in ANALYSES.items():
            if not analysis.applies(self.study):
                continue
            views = {name: list(self.choices) if analysis.sees == "predictions" else []}
            if analysis.sees == "model":
                views = {
                    f"{m}.{name}": [m] for m, c in self.choices.items() if c.kind in analysis.kinds
                }
            for title, models in views.items():
                steps = analysis.steps(self.study) | (
                    self.choices[models[0]].steps if analysis.sees == "model" else {}
                )
                fits = {
                    model: [
                        j
                        for j in self.fits[model]
                        if analysis.sees != "model" or ".folds" in j.title
                    ]
                    for model in models
                }
                analyses.append(self._results("analyse", title, fits, steps, analysis=name))
        fits = {
            m: [*self.fits.get(m, []), *self.transfers.get(m, [])]
            for m in [*self.fits, *self.transfers]
        }
        self.summary = self._results("summarise", "summary", fits, {})
        folders = tuple(job.folder for job in analyses)
        self.report = self._results(
            "report",
            "report",
            fits,
            {},
            [self.summary, *analyses],
            summary=self.summary.folder,
            analyses=folders,
        )

    def _add(
        self, rule: str, title: str, key: Any, spec: Any, needs: list[Job], **options: Any
    ) -> Job:
        self.jobs.append(Job(self.name, rule, title, key, spec, needs, **options))
        return self.jobs[-1]

    def _recording_keys(self) -> list[tuple[str | None, ...]]:
        return [(r.id, r.task, r.date, r.key) for r in self.found.recordings]

    def _export(self) -> Job | None:
        if not self.study.recordings:
            return None
        steps = self.shelves.of(study_steps(self.study))
        shelves = tuple(steps[MODALITIES[modality].features] for modality in self.study.recordings)
        spec = BatchJob(
            raw="", recordings=tuple(self.found.recordings), layouts={}, shelves=shelves
        )
        key = keyed("export", self.memo, None, [self._recording_keys(), [s.key for s in shelves]])
        return self._add("export", "features", key, spec, [self.index])

    def _cohort(self) -> Job:
        needs, sentiment = [self.index], None
        if (journals := self.study.journals) and journals.scored_by_model:
            settings = [
                journals,
                self.study.participants.id,
                self._outside([journals.model], required=False),
            ]
            memory = (
                STATE / "sentiment" / f"{keyed('sentiment', self.memo, settings, None).key}.parquet"
            )
            spec = SentimentJob(
                raw=self.found.raw.as_posix(),
                study=self.study.of_cohort(),
                memory=memory.as_posix(),
            )
            key = keyed("sentiment", self.memo, settings, self.found.hashes[journals.file])
            needs.append(self._add("sentiment", "sentiment", key, spec, [], weight=30))
            sentiment = f"{needs[-1].folder}/sentiment.parquet"
        cohort = cohort_spec(self.found, self.shelves.first, sentiment)
        files = [recording.file for recording in self.found.recordings]
        shelves = [shelf.key for shelf in self.shelves.first.values()]
        inputs = [
            self.found.hashes,
            self._recording_keys(),
            files,
            self.found.strays,
            shelves,
            sentiment,
        ]
        return self._add(
            "cohort", "cohort", keyed("cohort", self.memo, cohort.study, inputs), cohort, needs
        )

    def _fits(self, model: str, choice: Choice) -> list[Job]:
        shelves = self.shelves.of(choice.steps)
        recipe, settings = self.recipes[model], choice.settings
        keeps_folds = any(a.sees == "model" and choice.kind in a.kinds for a in ANALYSES.values())
        inputs = [
            self.cohort.key,
            [shelf.key for shelf in shelves.values()],
            self._outside(settings.files()),
        ]
        jobs = []
        for group, fits in fits_of(model, choice, self.found).items():
            count = -(-len(fits) // settings.fits_per_job)
            for part in range(count):
                chunk = fits[part * len(fits) // count : (part + 1) * len(fits) // count]
                schemes = {fit.scheme for fit in chunk}
                variants: dict[str, Recipe] = {
                    v: choice.recipe(self.found, v) for v in choice.variants if v in schemes
                }
                code = [name for each in (recipe, *variants.values()) for name in references(each)]
                key = keyed(
                    "fit", self.memo, [model, recipe, variants, chunk, keeps_folds], inputs, code
                )
                spec = FitJob(
                    model=model,
                    recipe=recipe,
                    variants=variants,
                    fits=tuple(chunk),
                    cohort=self.cohort.folder,
                    shelves=shelves,
                    resume=f"{STATE}/resume/{self.name}/{key.key}",
                    keeps_folds=keeps_folds,
                )
                large = getattr(settings, "preset", None) == "paper"
                weight = 3 + len(chunk) * (10 if settings.costly else 0.1)
                title = f"{model}.{group}{part}"
                needs = [self.cohort, self.index]
                jobs.append(
                    self._add(
                        "train" if settings.costly else "fit",
                        title,
                        key,
                        spec,
                        needs,
                        weight=weight,
                        large=large,
                    )
                )
        return jobs

    def _results(
        self,
        rule: str,
        title: str,
        fits: dict[str, list[Job]],
        steps: dict[str, Any],
        after: list[Job] | None = None,
        **more: Any,
    ) -> Job:
        """A job that is given `Results`, and is keyed on just what it sees."""
        own = [model for model in fits if model in self.recipes]
        study = self.study.model_copy(
            update={"models": {model: self.study.models[model] for model in own}}
        )
        needs = [
            self.cohort,
            self.index,
            *(job for jobs in fits.values() for job in jobs),
            *(after or []),
        ]
        spec = ResultsJob(
            name=self.name,
            raw=self.found.raw.as_posix(),
            study=study,
            cohort=self.cohort.folder,
            shelves=self.shelves.of(study_steps(self.study) | steps),
            recipes={model: self.recipes[model] for model in own},
            fits={model: tuple(job.folder for job in jobs) for model, jobs in fits.items()},
            **more,
        )
        inputs = [[job.key for job in needs], [shelf.key for shelf in spec.shelves.values()]]
        code = [f"szfuse.explain.{spec.analysis}"] if spec.analysis else []
        key = keyed(
            rule, self.memo, [self.name, study.model_copy(update={"models": {}}), own], inputs, code
        )
        return self._add(rule, title, key, spec, needs, weight=4)

    def _outside(self, paths: list[str], required: bool = True) -> str:
        """A key for the content of files and folders that are not raw data."""
        for path in paths:
            if required and not Path(path).exists():
                raise UserError(
                    f"There is no {path}, which params.yaml names. Put it there, or correct the path."
                )
        return key_of([self.memo.hash_tree(Path(path)) for path in paths if Path(path).exists()])
