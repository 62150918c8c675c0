"""The road from raw files to a cohort, in this process: for new people, and for checks."""

from pathlib import Path

from szfuse.config.base import Settings
from szfuse.config.jobs import BatchJob, SentimentJob
from szfuse.evaluation.assemble import assemble
from szfuse.evaluation.cohort import Cohort
from szfuse.features.batch import run_batch
from szfuse.planning.shelves import Shelves
from szfuse.planning.study_plan import cohort_spec
from szfuse.planning.survey import Survey
from szfuse.store.memo import Memo
lazy from szfuse.features.sentiment_job import write_sentiment


def prepare(found: Survey, steps: dict[str, Settings], work: Path, memo: Memo) -> Cohort:
    """Run the steps, keeping their artefacts under `work`, and assemble the cohort."""
    shelves = Shelves(found, work, memo).of(steps)
    raw, recordings = found.raw.as_posix(), tuple(found.recordings)
    run_batch(
        BatchJob(
            raw=raw, recordings=recordings, layouts=found.layouts, shelves=tuple(shelves.values())
        )
    )
    sentiment = None
    if found.study.journals and found.study.journals.scored_by_model:
        write_sentiment(
            SentimentJob(raw=raw, study=found.study, memory=str(work / "memory.parquet")), work
        )
        sentiment = str(work / "sentiment.parquet")
    return assemble(cohort_spec(found, shelves, sentiment))
