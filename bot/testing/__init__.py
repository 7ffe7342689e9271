"""Trying a workspace before it goes live: dry runs, scenarios, replays and tool tests."""
