"""Recorded requests under another version of the workspace."""
