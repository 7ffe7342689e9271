"""The HTTP API through which another system starts a run."""
