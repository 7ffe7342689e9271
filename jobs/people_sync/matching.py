"""What the platforms' listings change in the people file. Nothing here reads or writes."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from config import messengers
from config.departments import path_in
from config.people import some_of
from config.people_file.table import Row, Table, tidy
from config.people_file.words import LEFT, roles_in
from config.settings import Settings
from config.text import Language
from engine.contracts.members import Listing, Member
from engine.i18n import choosing
from jobs.people_sync.edits import Edits

_LONGEST_TEXT = 200
_UNSEEN = "is outside the visible range, or deleted. If they have left, set their status to `left`"
_LONGEST_ID = 56


@dataclass(frozen=True)
class Change:
    kind: Literal["add", "update", "leave"]
    id: str
    name: str
    cells: dict[str, str]
    # None for a new row.
    line: int | None


@dataclass(frozen=True)
class Comparison:
    changes: list[Change]
    # What was left alone, and needs a person's judgement.
    notes: list[str]
    # How many active people have an account on these platforms.
    covered: int
    # Those whom no platform shows any more, and none says to have left.
    unseen: list[str]

    @property
    def edits(self) -> Edits:
        return Edits(
            {change.line: change.cells for change in self.changes if change.line},
            [change.cells for change in self.changes if change.line is None],
        )


@dataclass
class _Entry:
    """One person, with or without a row so far."""

    row: Row | None = None
    cells: dict[str, str] = field(default_factory=dict)
    accounts: dict[str, Member] = field(default_factory=dict)

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column) or (self.row[column] if self.row else "")

    @property
    def has_left(self) -> bool:
        return self.cells.get("status") == LEFT or bool(self.row and self.row.has_left)

    def take(self, platform: str, member: Member) -> None:
        self.accounts[platform] = member
        if self[platform].lower() != member.account.lower():
            self.cells[platform] = member.account
        if member.email and not self["email"]:
            self.cells["email"] = member.email


def compare(table: Table, listings: Mapping[str, Listing], settings: Settings) -> Comparison:
    return _Matcher(table, listings, settings).compare()


class _Matcher:
    def __init__(self, table: Table, listings: Mapping[str, Listing], settings: Settings) -> None:
        self._table, self._settings = table, settings
        self._members = {platform: list(map(_plain, listing.members)) for platform, listing in listings.items()}
        self._gone = {(platform, each.lower()) for platform, listing in listings.items() for each in listing.gone}
        self._entries = [_Entry(row) for row in table.rows]
        self._notes: list[str] = []

    def compare(self) -> Comparison:
        covered = [entry for entry in self._entries if not entry.has_left and any(entry[p] for p in self._members)]
        # Accounts on every platform first, since one of them may bring the e-mail that another is matched by.
        unmatched = {platform: self._match_by_account(platform) for platform in self._members}
        for platform, members in unmatched.items():
            self._match_by_email(platform, members)
        for entry in covered:
            self._judge(entry)
        self._fill_in_newcomers()
        self._fill_in_managers()
        changes = [_change(entry) for entry in self._entries if entry.cells]
        unseen = [entry["id"] for entry in covered if not (entry.accounts or entry.has_left)]
        return Comparison(changes, self._notes, len(covered), unseen)

    def _match_by_account(self, platform: str) -> list[Member]:
        # Leavers first, so that an account that was handed on belongs to its active holder.
        leavers_first = sorted(self._entries, key=lambda entry: not entry.has_left)
        holders = {entry[platform].lower(): entry for entry in leavers_first}
        unmatched = []
        for member in self._members[platform]:
            if (entry := holders.get(member.account.lower())) is None:
                unmatched.append(member)
            elif entry.has_left:
                self._note_leaver(entry, platform, member)
            else:
                entry.take(platform, member)
        return unmatched

    def _match_by_email(self, platform: str, members: list[Member]) -> None:
        holders: dict[str, list[_Entry]] = defaultdict(list)
        for entry in self._entries:
            holders[entry["email"].lower()].append(entry)
        claims = Counter(member.email.lower() for member in members)
        for member in members:
            same = holders.get(member.email.lower(), []) if member.email else []
            active = [entry for entry in same if not entry.has_left]
            if not same:
                self._entries.append(newcomer := _Entry())
                newcomer.take(platform, member)
            elif not active:
                self._note_leaver(same[0], platform, member)
            elif len(active) == 1 and claims[member.email.lower()] == 1 and self._is_vacant(active[0], platform):
                active[0].take(platform, member)
            else:
                self._notes.append(
                    f"The {platform} account {member.account} was left out: {member.email} is not its alone. "
                    "Put the account in its owner's row."
                )

    def _is_vacant(self, entry: _Entry, platform: str) -> bool:
        return not entry[platform] or (platform, entry[platform].lower()) in self._gone

    def _note_leaver(self, entry: _Entry, platform: str, member: Member) -> None:
        self._notes.append(
            f"`{entry['id']}` stays left, though the {platform} account {member.account} is active. "
            "If they are back, clear their status. If it is someone else's now, give that person a row."
        )

    def _judge(self, entry: _Entry) -> None:
        absent = [platform for platform in self._members if entry[platform] and platform not in entry.accounts]
        if not entry.accounts and all(self._is_vacant(entry, platform) for platform in absent):
            entry.cells["status"] = LEFT
            return
        for platform in absent:
            state = "is gone or deactivated" if self._is_vacant(entry, platform) else _UNSEEN
            self._notes.append(f"`{entry['id']}` stays, though their {platform} account {entry[platform]} {state}.")

    def _fill_in_newcomers(self) -> None:
        # A tool's owner is an id or a role, so an id that spells a role would take that role's escalations.
        taken = {name for row in self._table.rows for name in (row.id, *roles_in(row["roles"]))}
        # Nor may a newcomer inherit what errand.yaml still gives to someone whose row is gone.
        taken |= {name.lower() for role, holders in self._settings.roles.items() for name in (role, *holders)}
        taken |= {(department.head or "").lower() for department in self._settings.departments.values()}
        namesakes: dict[str, list[str]] = defaultdict(list)
        for entry in self._entries:
            if entry.row is None:
                entry.cells = self._new_cells(entry, taken) | entry.cells
                taken.add(entry["id"])
                if others := namesakes[entry["name"].lower()]:
                    self._notes.append(
                        f"`{entry['id']}` is new, and has the same name as {some_of(others)}. "
                        "If they are one person, keep both accounts in one row."
                    )
            if not entry.has_left:
                namesakes[entry["name"].lower()].append(f"`{entry['id']}`")

    def _new_cells(self, entry: _Entry, taken: set[str]) -> dict[str, str]:
        accounts = list(entry.accounts.values())
        cells = {
            "id": _new_id(entry["email"], accounts[0].account, taken),
            "name": accounts[0].name,
            "office": _office_for(accounts, self._settings),
            "language": _language_for(entry.accounts),
        }
        if accounts[0].department and "department" in self._table.columns:
            cells["department"] = self._as_in_the_file(accounts[0].department)
        return cells

    def _as_in_the_file(self, department: str) -> str:
        """A platform gives a department's own name, where the file may have its path."""
        cells = {row["department"] for row in self._table.rows if not row.has_left}
        paths = {path[: path.index(department) + 1] for path in map(path_in, cells) if department in path}
        separator = self._settings.people.department_separator or "/"
        return separator.join(paths.pop()) if len(paths) == 1 else department

    def _fill_in_managers(self) -> None:
        holders = {
            (platform, member.account.lower()): entry
            for entry in self._entries
            for platform, member in entry.accounts.items()
        }
        for entry in self._entries:
            for platform, member in entry.accounts.items():
                manager = holders.get((platform, member.manager.lower()))
                if manager and manager is not entry and not entry["manager"]:
                    entry.cells["manager"] = manager["id"]


def _change(entry: _Entry) -> Change:
    if entry.row is None:
        return Change("add", entry["id"], entry["name"], entry.cells, None)
    return Change("leave" if entry.has_left else "update", entry.row.id, entry["name"], entry.cells, entry.row.line)


def _plain(member: Member) -> Member:
    """People type their own profiles, and neither format can hold every character."""

    def line(text: str) -> str:
        printable = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", tidy(text))
        return " ".join(printable.split())[:_LONGEST_TEXT].strip()

    name = line(member.name) or member.account
    return replace(member, name=name, email=line(member.email), department=line(member.department))


def _new_id(email: str, account: str, taken: Collection[str]) -> str:
    """Never from the name, which people can change at will."""
    usable = (re.sub(r"[^\w.-]", "", source.lower()).strip("._-") for source in (email.partition("@")[0], account))
    stem = next(filter(None, usable), "person")[:_LONGEST_ID]
    candidate, number = stem, 1
    while candidate in taken:
        number += 1
        candidate = f"{stem}-{number}"
    return candidate


def _office_for(accounts: Sequence[Member], settings: Settings) -> str:
    places = [place.lower() for member in accounts for place in member.places]
    return next(_offices_at(places, settings), settings.people_sync.default_office or next(iter(settings.offices)))


def _offices_at(places: list[str], settings: Settings) -> Iterator[str]:
    mapped = {place.lower(): office for place, office in settings.people_sync.offices.items()}
    yield from (mapped[place] for place in places if place in mapped)
    for place in places:
        yield from (name for name, office in settings.offices.items() if place in (name, office.timezone.lower()))


def _language_for(accounts: Mapping[str, Member]) -> Language:
    """`accounts` are by messenger."""
    for member in accounts.values():
        if member.locale:
            return choosing.language_for(member.locale)
    return next(spec.usual_language for spec in messengers.by_rank() if spec.name in accounts)
