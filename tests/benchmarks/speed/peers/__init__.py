"""What the engine is compared with. Each module's `contender` yields a way to do one run, and a way to finish.

No peer knows a read from a write: each makes every step durable.
"""
