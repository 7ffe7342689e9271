"""Answers about who approves what, and how to ask for it."""
