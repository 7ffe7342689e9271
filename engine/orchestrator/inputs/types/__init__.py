"""The types of input. A module in this folder with one subclass of InputType is all that a new type needs."""

from importlib import import_module
from pkgutil import iter_modules

from config.workflows import InputSpec
from engine.orchestrator.inputs.base import TYPES, InputType

__all__ = ["TYPES", "type_of"]

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")


def type_of(spec: InputSpec) -> type[InputType]:
    kind = TYPES[spec.type]
    return next((variant for variant in kind.__subclasses__() if variant.serves(spec)), kind)
