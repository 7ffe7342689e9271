"""Errand's own pages. In all of them users' text stays text, and a misspelt name is an error."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def templates_of(package: str, *, keep_trailing_newline: bool = False) -> Environment:
    return Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=keep_trailing_newline,
    )
