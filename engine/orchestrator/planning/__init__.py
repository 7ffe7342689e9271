"""From a draft to a graph of tasks."""
