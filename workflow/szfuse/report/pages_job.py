"""The job that writes both pages, and the analyses' public tables."""

from pathlib import Path

from szfuse.config.jobs import ResultsJob
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import Table, load_exhibits
from szfuse.report.page import write_report
from szfuse.report.quality import write_quality
from szfuse.store.text import write_csv


def write_pages(job: ResultsJob, folder: Path) -> None:
    assert job.summary
    results = Results.of(job)
    exhibits = [exhibit for analysis in job.analyses for exhibit in load_exhibits(Path(analysis))]
    public = [exhibit for exhibit in exhibits if not exhibit.private]
    write_report(results, Path(job.summary), public, folder)
    write_quality(results, [exhibit for exhibit in exhibits if exhibit.private], folder)
    for exhibit in public:
        if isinstance(exhibit, Table):
            write_csv(folder / "tables" / f"{exhibit.name}.csv", exhibit.frame)
