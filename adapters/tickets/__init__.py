"""A ticket system that takes the place of the operators."""
