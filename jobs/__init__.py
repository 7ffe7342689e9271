"""What the clock starts: schedules, reports, the people sync, housekeeping, and the watch on drift and rollouts."""
