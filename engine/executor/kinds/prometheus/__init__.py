"""A Prometheus query as a report's source."""
