"""What each command does. `bot.cli.app` imports one only when it is run, so that `--help` is quick."""
