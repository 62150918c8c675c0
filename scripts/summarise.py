"""Write the predictions and the metrics."""

from szfuse.config.jobs import ResultsJob
from szfuse.planning.worker import work
from szfuse.report.summary_job import summarise

work(ResultsJob, summarise)
