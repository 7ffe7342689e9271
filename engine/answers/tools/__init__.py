"""Answers that a read tool gives to the questions in questions/."""
