"""The keys that each type of input takes in a workflow file.

The types are classes of the engine, which this package may not import. Each enters its keys here as it is defined.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from config.workflows import InputSpec

# The packages that define types. They are imported when the first workflow is read, since many commands read none.
PACKAGES: list[str] = []
SPECS: dict[str, type["InputSpec"]] = {}


def specs() -> dict[str, type["InputSpec"]]:
    """By the name of the type."""
    for package in PACKAGES:
        import_module(package)
    return SPECS
