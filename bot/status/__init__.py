"""Whether Errand is well: the facts behind `/readyz` and the operator's home."""
