"""Tools that are a Python function in the workspace."""
