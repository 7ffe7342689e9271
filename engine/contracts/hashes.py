"""Ids that are derived from what they stand for, so that every worker gives the same one."""

import hashlib


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
