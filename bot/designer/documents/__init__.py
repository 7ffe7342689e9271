"""The documents in `knowledge/`, and the questions that they do not answer."""
