"""Edits to YAML and Turtle that leave every other character of the file as it is."""
