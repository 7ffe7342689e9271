"""A run, which is one request being carried out: its state, and the pure state machine that changes it."""
