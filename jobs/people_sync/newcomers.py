"""The id, office and language that a new person starts with."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from config.settings import Settings
from config.text import Language
from engine.contracts.members import Member

_LONGEST_ID = 56


def new_id(email: str, account: str, taken: Collection[str]) -> str:
    """Never from the name, which people can change at will."""
    usable = (re.sub(r"[^\w.-]", "", source.lower()).strip("._-") for source in (email.partition("@")[0], account))
    stem = next(filter(None, usable), "person")[:_LONGEST_ID]
    return next(each for number in count(1) if (each := stem if number == 1 else f"{stem}-{number}") not in taken)


def office_for(accounts: Sequence[Member], settings: Settings) -> str:
    places = [place.lower() for member in accounts for place in member.places]
    return next(_offices_at(places, settings), settings.people_sync.default_office or next(iter(settings.offices)))


def _offices_at(places: list[str], settings: Settings) -> Iterator[str]:
    mapped = {place.lower(): office for place, office in settings.people_sync.offices.items()}
    yield from (mapped[place] for place in places if place in mapped)
    for place in places:
        yield from (name for name, office in settings.offices.items() if place in (name, office.timezone.lower()))


def language_for(accounts: Sequence[Member], *, on_wecom: bool) -> Language:
    if locale := next((member.locale for member in accounts if member.locale), ""):
        return "zh" if locale.lower().startswith("zh") else "en"
    return "zh" if on_wecom else "en"
