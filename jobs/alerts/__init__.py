"""Watching the measures of reports, and telling people when one goes wrong."""
