"""Answers about the asker's own requests."""
