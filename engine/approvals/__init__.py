"""The people inside a run: who is asked, who may answer, and what they read."""
