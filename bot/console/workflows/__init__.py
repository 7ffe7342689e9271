"""The pages of those who own or read a workflow: how it is doing, its records, and their export."""
