"""What `errand check` finds wrong with workflows and rules."""
