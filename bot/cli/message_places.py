"""Where each of Errand's messages is shown, which is told by the folder of the source that has it."""

from pathlib import Path

from babel.messages.extract import extract_from_file

from config.catalogues import forms_of

# In the order in which they matter to a translator. A message that is shown in several counts for the first.
PLACES = {
    "chat": ("engine", "adapters", "config", "ontology", "bot/server"),
    "reports": ("jobs/reports",),
    "console": ("bot/console",),
    "commands and operators' alerts": ("bot/cli", "jobs"),
    "demo": ("bot/demo",),
}
_SOURCE = Path(__file__).parents[2]


def places_of_messages() -> dict[tuple[str, str | None], str]:
    """By each message's id and context."""
    places: dict[tuple[str, str | None], str] = {}
    for place, folders in PLACES.items():
        for path in (path for folder in folders for path in (_SOURCE / folder).rglob("*")):
            for key in _messages_in(path):
                places.setdefault(key, place)
    return places


def _messages_in(path: Path) -> list[tuple[str, str | None]]:
    if path.name == "causes.ttl":
        found = extract_from_file("engine.i18n.extraction:from_turtle", path)
    elif path.suffix == ".jinja":
        found = extract_from_file("jinja2.ext:babel_extract", path)
    elif path.suffix == ".py" and any(call in path.read_bytes() for call in (b" _(", b"i18n", b"gettext(")):
        found = extract_from_file("python", path)
    else:
        found = []
    return [(forms_of(message)[0], context) for _, message, _, context in found]
