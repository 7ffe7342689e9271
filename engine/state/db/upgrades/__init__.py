"""Functions that turn a stored document of one format into the next. None of them may import today's models."""
