"""The job that scores a study's journals."""

from pathlib import Path

from szfuse.config.jobs import SentimentJob
from szfuse.features.sentiment import score_journals


def write_sentiment(job: SentimentJob, folder: Path) -> None:
    assert job.study.journals
    out = folder / "sentiment.parquet"
    score_journals(
        Path(job.raw), job.study.journals, job.study.participants.id, out, memo=Path(job.memory)
    )
