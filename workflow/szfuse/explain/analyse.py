"""Running one analysis and storing its exhibits."""

from pathlib import Path

from szfuse.config.jobs import ResultsJob
from szfuse.config.lookup import lookup
from szfuse.evaluation.results import Results
from szfuse.explain.exhibit import save_exhibits
from szfuse.explain.registry import ANALYSES


def run_analysis(job: ResultsJob, folder: Path) -> None:
    assert job.analysis
    results = Results.of(job)
    exhibits = lookup(f"szfuse.explain.{job.analysis}:analyse")(results)
    model = results.model if ANALYSES[job.analysis].sees == "model" else None
    save_exhibits(exhibits, folder, model, simulated=bool(results.study.simulate))
