"""What Prometheus can scrape. Every label's values come from the code or the workspace, never from people."""

from prometheus_client import Counter, Histogram

STATE_SECONDS = Histogram(
    "errand_state_seconds",
    "Reads and writes of the state database, waiting included",
    ["operation"],
    buckets=(0.0005, 0.001, 0.002, 0.004, 0.006, 0.008, 0.012, 0.016, 0.025, 0.05, 0.1, 0.25, 1, 5),
)
EVENTS = Counter("errand_events", "Messages, clicks and jobs handled", ["outcome"])
RUNS = Counter("errand_runs", "Runs concluded", ["workflow", "conclusion"])
RUN_SECONDS = Histogram(
    "errand_run_seconds",
    "From a request to its conclusion, waits for people included",
    ["workflow"],
    buckets=(1, 5, 30, 300, 1800, 3600, 4 * 3600, 86400, 3 * 86400, 14 * 86400),
)
TICKETS = Counter("errand_tickets", "Tasks that needed a person", ["workflow"])
TOOL_CALLS = Counter("errand_tool_calls", "Calls through the bus", ["tool", "outcome"])
TOOL_SECONDS = Histogram(
    "errand_tool_seconds", "How long calls took", ["tool"], buckets=(0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)
)
CONFIDENCE = Histogram(
    "errand_reflector_confidence", "The reflector's confidence in each failure's cause", buckets=(0.3, 0.5, 0.7, 0.9, 1)
)
DELIVERIES = Counter("errand_deliveries", "Messages settled", ["channel", "status"])
