"""Fit and test some folds of one model."""

from szfuse.config.jobs import FitJob
from szfuse.evaluation.fitting import run_fits
from szfuse.planning.worker import work

work(FitJob, run_fits)
