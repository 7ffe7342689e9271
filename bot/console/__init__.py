"""The web console. Its pages are drawn on the server, and have no script."""
