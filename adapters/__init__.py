"""Ways to reach people and systems: a folder for each messenger, and e-mail, links, tickets and the terminal."""
