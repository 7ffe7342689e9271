"""What a new version of the people file means for those who were known. Nothing here reads or writes."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from config.department_tree import department_tree
from config.people import Directory, Person, some_of
from config.problems import Problem
from config.settings import PeopleSync, Settings

_ACCEPT = "Restore the file. If the change is meant, run `errand people accept`."


@dataclass(frozen=True)
class Review:
    # What the server goes by, and what it remembers. They differ only while something is held back.
    directory: Directory
    known: Directory


def is_mass_change(changed: int, among: int, limits: PeopleSync) -> bool:
    return changed > limits.max_leavers and changed * 100 > among * limits.max_leavers_percent


def ids_handed_on(known: Directory, listed: Directory) -> set[str]:
    """Those whose row now describes somebody else."""
    return {person.id for person in listed if not _is_as_known(person, known)}


def review(
    known: Directory, listed: Directory, settings: Settings, refused: Collection[str], *, is_accepted: bool = False
) -> Review:
    """`listed` is the file as it stands. The rows of the `refused` ids count as absent."""
    present = {person.id: person for person in listed if person.id not in refused}
    left = {name: known.last_known(name) or person for name, person in (listed.left | known.left).items()}
    left = {name: person for name, person in left.items() if name not in present}
    missing = [person for person in known.with_missing if person.id not in present and person.id not in left]
    refusals = [_refusal(listed, known, name) for name in sorted(refused)]
    after = _directory(listed, present.values(), missing, left.values(), refusals)
    if not is_accepted and (doubts := list(_doubts(known, listed, after, settings.people_sync))):
        return with_leavers_only(known, listed.left, settings, listed, [*doubts, *refusals])
    return Review(after, after)


def with_leavers_only(
    known: Directory,
    marked: Collection[str],
    settings: Settings,
    source: Directory,
    held_back: Iterable[Problem] = (),
    *,
    unclear: Collection[str] = (),
) -> Review:
    """For a file that is not followed. Whoever it marks as left loses their say all the same.

    So does anyone whose status is unclear, since it may mean that they have left. Their requests wait.
    `source` gives the file's name, and the departments that are declared beside it.
    """
    unpadded = {name for name in marked if known.last_known(name) is None}
    leavers = {person.id for person in known.with_missing if person.id in marked or _unpadded(person.id) in unpadded}
    # A column that was filled down by mistake must end nothing.
    is_doubtful = is_mass_change(len(leavers - known.missing.keys()), len(known), settings.people_sync)
    remembered = known if is_doubtful else marked_left(known, leavers)
    set_aside = {person.id: person for person in remembered if person.id in leavers or person.id in unclear}
    set_aside |= {person.id: person for person in remembered if person.office not in settings.offices}
    present = [person for person in remembered if person.id not in set_aside]
    missing = (remembered.missing | set_aside).values()
    departments, _ = department_tree(known, source.departments.declared)
    source = Directory([], source.file, departments=departments)
    return Review(_directory(source, present, missing, remembered.left.values(), held_back), remembered)


def marked_left(known: Directory, ids: Collection[str]) -> Directory:
    leavers = [person for person in known.with_missing if person.id in ids]
    missing = [person for person in known.missing.values() if person.id not in ids]
    present = [person for person in known if person.id not in ids]
    return _directory(known, present, missing, [*known.left.values(), *leavers], ())


def _directory(
    source: Directory,
    present: Iterable[Person],
    missing: Iterable[Person],
    left: Iterable[Person],
    held_back: Iterable[Problem],
) -> Directory:
    leavers = {person.id: person for person in left}
    return Directory(
        [_past_leavers(person, leavers) for person in present],
        source.file,
        source.warnings,
        left=leavers.values(),
        # Further columns are dropped, or a check could not see that the file has lost one that a rule reads.
        missing=[_past_leavers(person, leavers).model_copy(update={"columns": {}}) for person in missing],
        held_back=held_back,
        departments=source.departments,
    )


def _past_leavers(person: Person, leavers: dict[str, Person]) -> Person:
    """With the next manager up the line who has not left."""
    manager, passed = person.manager, set()
    while manager in leavers:
        passed.add(manager)
        above = leavers[manager].manager
        manager = None if above in passed else above
    return person.model_copy(update={"manager": manager}) if passed else person


def _is_as_known(person: Person, known: Directory) -> bool:
    if (before := known.last_known(person.id)) is None:
        return True
    same_name = _compact(before.name) == _compact(person.name)
    accounts, accounts_now = _accounts(before), _accounts(person)
    same_email = bool(before.email) and before.email.lower() == person.email.lower()
    same_contact = bool(accounts & accounts_now) if accounts else same_email or not before.email
    # A leaver's accounts are handed on, and names repeat, so neither proves by itself that they are back.
    if person.id in known.left:
        return same_name and same_contact
    return same_name or bool(accounts & accounts_now) or (same_email and not accounts)


def _refusal(listed: Directory, known: Directory, person_id: str) -> Problem:
    before, now = known.last_known(person_id), listed.get(person_id)
    assert before and now
    message = f"The row of {now.name} is refused: the id `{person_id}` has the history of {before.name or 'a leaver'}."
    fix = f"Give them a new id. If they are the same person, run `errand people accept {person_id}`."
    return Problem(listed.file, None, message, fix)


def _doubts(known: Directory, listed: Directory, after: Directory, limits: PeopleSync) -> Iterator[Problem]:
    lost = [person for person in known if after.get(person.id) is None]
    newcomers = {mark: person.id for person in listed if not known.last_known(person.id) for mark in _marks(person)}
    renamed = []
    for person in lost:
        shared = _marks(person) & newcomers.keys()
        if shared and person.id in after.missing:
            renamed.append(f"{person.id} to {newcomers[min(shared)]}")
    if renamed:
        message = f"Ids have changed, which would part people from their requests: {some_of(renamed)}."
        yield Problem(listed.file, None, message, f"In Excel, keep the id column as text. {_ACCEPT}")
    elif is_mass_change(len(lost), len(known), limits):
        ids = some_of([person.id for person in lost])
        yield Problem(listed.file, None, f"{len(lost)} of {len(known)} people are gone or marked left: {ids}.", _ACCEPT)
    back = [name for name in known.left if after.get(name)]
    if is_mass_change(len(back), len(known.left), limits):
        yield Problem(listed.file, None, f"{len(back)} leavers are active again: {some_of(back)}.", _ACCEPT)


def _marks(person: Person) -> set[str]:
    """What someone is recognised by under another id."""
    email = {f"email {person.email.lower()}"} if person.email else set()
    return {f"id {_unpadded(person.id)}", *email, *_accounts(person)}


def _accounts(person: Person) -> set[str]:
    return {f"{platform} {account.lower()}" for platform, account in person.accounts.items()}


def _unpadded(person_id: str) -> str:
    return person_id.lstrip("0")


def _compact(name: str) -> str:
    return "".join(name.casefold().split())
