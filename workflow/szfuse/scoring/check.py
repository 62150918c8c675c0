"""Every problem with a study's inputs at once, and then its cohort."""

from dataclasses import replace
from pathlib import Path

from szfuse.config.jobs import BatchJob
from szfuse.config.study import Study
from szfuse.datasets.simulated_folder import ensure_simulated
from szfuse.errors import Problems
from szfuse.evaluation.assemble import assemble
from szfuse.evaluation.cohort import Cohort
from szfuse.features.batch import run_batch
from szfuse.inputs.tables.features import read_feature_table
from szfuse.planning.project import RAW, study_memo
from szfuse.planning.recipes import choose_models
from szfuse.planning.shelves import Shelves
from szfuse.planning.study_plan import cohort_spec
from szfuse.planning.survey import Survey, survey
from szfuse.store.products import read_notes
from szfuse.store.seals import recording_seal


def check(name: str, study: Study, problems: Problems) -> tuple[Cohort | None, list[str]]:
    """The cohort, if one can be formed, and the recordings that would be left out.

    The cleaned recordings are stored, so a run that follows does not repeat that work.
    """
    memo = study_memo(name)
    choose_models(name, study, problems)
    ensure_simulated(study, RAW / name, memo)
    found = _readable(survey(study, RAW / name, memo, problems))
    shelves = Shelves(found, Path("results", name), memo).first
    with problems.collected():
        job = BatchJob(
            raw=found.raw.as_posix(),
            recordings=tuple(found.recordings),
            layouts=found.layouts,
            shelves=tuple(shelves.values()),
        )
        run_batch(job)
    by_modality = {shelf.modality: shelf for shelf in shelves.values()}
    seals = [(r, recording_seal(by_modality[r.modality], r.id, r.key)) for r in found.recordings]
    reasons = {r.file: read_notes(seal).get("reason") for r, seal in seals if seal.exists()}
    found.recordings = [r for r in found.recordings if r.file in reasons]

    def cohort_of(found: Survey) -> Cohort | None:
        if study.participants.file in found.hashes:
            with problems.collected():
                return assemble(cohort_spec(found, shelves, None))
        return None

    cohort = cohort_of(found) or cohort_of(_without_labels_or_bad_tables(found, problems))
    return cohort, [f"{found.raw / file}: {reason}" for file, reason in reasons.items() if reason]


def _without_labels_or_bad_tables(found: Survey, problems: Problems) -> Survey:
    """What can still be checked, once a cohort has failed."""
    sound = {}
    for name, table in found.study.tables.items():
        with problems.collected():
            read_feature_table(found.raw, table, found.study.participants.id)
            sound[name] = table
    return replace(found, labelled=False, study=found.study.model_copy(update={"tables": sound}))


def _readable(found: Survey) -> Survey:
    """Without the inputs already found at fault, and without journals that await their classifier."""
    study = found.study
    changes: dict[str, object] = {
        name: None for name in study.recordings if name not in found.layouts
    }
    changes["tables"] = {
        name: t for name, t in study.tables.items() if set(t.files()) <= set(found.hashes)
    }
    if study.journals and study.journals.scored_by_model:
        changes["journals"] = None
    recordings = [r for r in found.recordings if r.modality in found.layouts]
    return replace(found, study=study.model_copy(update=changes), recordings=recordings)
