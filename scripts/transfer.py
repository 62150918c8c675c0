"""Score one study with another's model."""

from szfuse.config.jobs import TransferJob
from szfuse.planning.worker import work
from szfuse.scoring.transfer import transfer

work(TransferJob, transfer)
