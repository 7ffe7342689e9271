"""The id, office and language that a new person starts with."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from config import messengers
from config.settings import Settings
from config.text import Language
from engine.contracts.members import Member
from engine.i18n import choosing

_LONGEST_ID = 56


def new_id(email: str, account: str, taken: Collection[str]) -> str:
    """Never from the name, which people can change at will."""
    usable = (re.sub(r"[^\w.-]", "", source.lower()).strip("._-") for source in (email.partition("@")[0], account))
    stem = next(filter(None, usable), "person")[:_LONGEST_ID]
    candidate, number = stem, 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def office_for(accounts: Sequence[Member], settings: Settings) -> str:
    places = [place.lower() for member in accounts for place in member.places]
    return next(_offices_at(places, settings), settings.people_sync.default_office or next(iter(settings.offices)))


def _offices_at(places: list[str], settings: Settings) -> Iterator[str]:
    mapped = {place.lower(): office for place, office in settings.people_sync.offices.items()}
    yield from (mapped[place] for place in places if place in mapped)
    for place in places:
        yield from (name for name, office in settings.offices.items() if place in (name, office.timezone.lower()))


def language_for(accounts: Mapping[str, Member]) -> Language:
    """`accounts` are by messenger."""
    for member in accounts.values():
        if member.locale:
            return choosing.language_for(member.locale)
    return next(spec.usual_language for spec in messengers.by_rank() if spec.name in accounts)
