"""Encryption keys, and what wraps them."""
