"""The running server: its HTTP routes and its background jobs."""
