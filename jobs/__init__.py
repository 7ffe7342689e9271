"""What the clock starts: schedules, reports, the people sync, retention, and the watch on drift and rollouts."""
