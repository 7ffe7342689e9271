"""The application: commands, the HTTP server and the wiring of the other packages."""

from adapters import registry
from config.messengers import register

register(registry.messengers())
