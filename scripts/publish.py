"""Copy results to their fixed names."""

from szfuse.config.jobs import PublishJob
from szfuse.planning.publish import publish
from szfuse.planning.worker import work

work(PublishJob, publish)
