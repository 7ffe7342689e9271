"""Signing in with OpenID Connect. `client` and `doctor` are slow to import, so only a set-up that uses them does."""
