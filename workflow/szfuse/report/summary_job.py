"""The job that writes the predictions and every metric."""

from pathlib import Path

from szfuse.config.jobs import ResultsJob
from szfuse.evaluation.results import Results
from szfuse.report.summary import write_summary


def summarise(job: ResultsJob, folder: Path) -> None:
    results = Results.of(job)
    results.predictions.drop(columns="sample").to_parquet(
        folder / "predictions.parquet", index=False
    )
    write_summary(results, folder)
