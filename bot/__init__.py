"""The application: commands, the HTTP server and the wiring of the other packages."""

from adapters import registry
from config import input_types
from config.messengers import register

register(registry.messengers())
input_types.PACKAGES.append("engine.orchestrator.inputs.types")
