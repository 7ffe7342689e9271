"""The optional language model, whose proposals are checked like anything typed."""
