"""The `errand` command: its options here, and what each subcommand does in `commands`."""
