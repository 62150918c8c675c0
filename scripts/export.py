"""Write the wide tables of features."""

from szfuse.config.jobs import BatchJob
from szfuse.features.export import export_features
from szfuse.planning.worker import work

work(BatchJob, export_features)
