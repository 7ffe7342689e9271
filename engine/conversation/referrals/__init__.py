"""Passing a question on to a person, their answer back to the asker, and keeping it for the next one."""
