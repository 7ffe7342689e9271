"""Which rows of a report a person may see."""

from config.people import Directory, Person
from config.reports import Report, is_among
from engine.executor.kinds.table.headings import folded

TEAM = "team"


def own_values(report: Report, person: Person, directory: Directory) -> list[str] | None:
    """What the limiting column may hold in their rows. None if they see all."""
    rule = report.own_rows
    if rule is None or report.may_be_edited_by(person) or is_among(person, rule.all):
        return None
    values = [value for name, listed in rule.values.items() if is_among(person, [name]) for value in listed]
    if rule.holds == TEAM:
        values += _team_of(person.id, directory)
    elif rule.holds:
        values.append(person.facts.get(rule.holds, ""))
    # A blank in the people file is no claim to the rows that are blank.
    return [value for value in dict.fromkeys(values) if value.strip()]


def spelt_as(values: list[str], known: list[str]) -> list[str]:
    """The data's own spellings of these values."""
    wanted = {*map(same_name, values)}
    return [value for value in known if same_name(value) in wanted]


def same_name(text: str) -> str:
    # `folded` takes an underscore for a space, which is right only for a heading.
    return folded(text.replace("_", "\ue000"))


def _team_of(person_id: str, directory: Directory) -> list[str]:
    under, team = directory.index(_direct_reports), {person_id: None}
    waiting = [person_id]
    while waiting:
        new = [other for other in under.get(waiting.pop(), []) if other not in team]
        team |= dict.fromkeys(new)
        waiting += new
    return list(team)


def _direct_reports(directory: Directory) -> dict[str, list[str]]:
    under: dict[str, list[str]] = {}
    for person in directory:
        under.setdefault(person.manager or "", []).append(person.id)
    return under
