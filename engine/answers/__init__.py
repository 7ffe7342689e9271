"""Answers to questions. Each source knows one kind of thing, and nothing of the others."""
