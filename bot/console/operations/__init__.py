"""The operator's pages about everything but runs and workflows."""
