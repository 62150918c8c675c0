"""Score a study's journal entries."""

from szfuse.config.jobs import SentimentJob
from szfuse.features.sentiment_job import write_sentiment
from szfuse.planning.worker import work

work(SentimentJob, write_sentiment)
