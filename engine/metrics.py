"""What Prometheus can scrape. Every label's values come from the code or the workspace, never from people."""

from prometheus_client import Histogram

STATE_SECONDS = Histogram(
    "errand_state_seconds",
    "Reads and writes of the state database, waiting included",
    ["operation"],
    buckets=(0.0005, 0.001, 0.002, 0.004, 0.006, 0.008, 0.012, 0.016, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
