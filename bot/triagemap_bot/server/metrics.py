"""What Prometheus can read. No label names a repository, so the number of series is fixed."""

from prometheus_client import Counter, Gauge, Histogram

DELIVERIES = Counter("triagemap_deliveries", "Webhook deliveries, by HTTP status.", ["status"])
ATTEMPTS = Counter("triagemap_job_attempts", "Attempts at jobs on this replica.", ["kind", "result"])
ANSWER_SECONDS = Histogram(
    "triagemap_answer_seconds",
    "From a delivery to the end of its job.",
    buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600),
)
JOBS = Gauge("triagemap_jobs", "Unfinished jobs of all replicas, counted up to 10,000.", ["state"])
MODELS = Gauge("triagemap_models_in_memory", "Models that this replica holds.")
