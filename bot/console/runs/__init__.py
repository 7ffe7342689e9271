"""Requests: their list, the page of each, and what can be done there."""
