"""Tools that are one SQL statement."""
