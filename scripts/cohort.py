"""Assemble a study's cohort."""

from szfuse.config.jobs import CohortJob
from szfuse.evaluation.assemble import write_cohort
from szfuse.planning.worker import work

work(CohortJob, write_cohort)
