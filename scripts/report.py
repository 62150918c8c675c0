"""Write both pages."""

from szfuse.config.jobs import ResultsJob
from szfuse.planning.worker import work
from szfuse.report.pages_job import write_pages

work(ResultsJob, write_pages)
