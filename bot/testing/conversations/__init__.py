"""Labelled conversations: playing them, and judging what the last message brought about."""
