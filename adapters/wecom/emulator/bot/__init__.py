"""The smart bot, over WebSocket."""
