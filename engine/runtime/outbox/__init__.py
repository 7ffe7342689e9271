"""From a stored delivery to a platform."""
