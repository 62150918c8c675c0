"""Run one control or explanation."""

from szfuse.config.jobs import ResultsJob
from szfuse.explain.analyse import run_analysis
from szfuse.planning.worker import work

work(ResultsJob, run_analysis)
