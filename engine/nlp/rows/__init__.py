"""The rows of a list, as people say them and change them."""
