"""Run the steps over a batch of recordings."""

from szfuse.config.jobs import BatchJob
from szfuse.features.batch import run_batch
from szfuse.planning.worker import work

work(BatchJob, run_batch)
