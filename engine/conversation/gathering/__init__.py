"""A request for the costs of earlier ones: finding those, and offering their receipts."""
