"""A report in the designer: its panels, what its owner may not touch, and its preview."""
