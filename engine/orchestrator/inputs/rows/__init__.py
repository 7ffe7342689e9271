"""How the rows of a list are heard, changed and settled."""
