"""Changing a workspace without opening its files. `bot.console.designer` has the pages."""
