"""Signed links, through which an approver decides outside chat."""
