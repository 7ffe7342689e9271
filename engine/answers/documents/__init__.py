"""Answers from the documents in knowledge/."""
