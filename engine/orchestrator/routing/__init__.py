"""Choosing the workflow that a message asks for."""
