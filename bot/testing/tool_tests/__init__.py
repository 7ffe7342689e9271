"""`errand tools test`."""
