"""The rule vocabulary and the causal graph in Turtle, and the code that reads them."""
