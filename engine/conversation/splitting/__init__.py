"""Cutting a message that asks for several things into one part for each."""
