"""Requests as records: compact copies of runs, for searching, adding up and exporting many at once."""
