"""The designer's pages. `bot.designer` does the work."""
