"""Noticing the starter's fictional people in a real company's directory."""

from collections.abc import Iterator

from config.people import Directory, Person, some_of
from config.people_file.reading import read_people_file
from config.people_file.table import Row
from config.people_settings import PeopleSettings
from config.problems import Problem
from config.scaffold import STARTER


def sample_problems(directory: Directory) -> Iterator[Problem]:
    samples = {row["name"]: row for row in read_people_file(STARTER, PeopleSettings()).table.rows}
    found = [person.id for person in directory if person.name in samples and _is_same(person, samples[person.name])]
    if 0 < len(found) < len(directory):
        message = f"The starter's sample people are still here, beside real ones: {some_of(found)}."
        fix = "Give their roles to real people, and remove their rows: a request sent to them is never answered."
        yield Problem(directory.file, None, message, fix, "warning")


def _is_same(person: Person, sample: Row) -> bool:
    """A name alone proves nothing, since a real colleague may share it."""
    return person.email == sample["email"] or any(
        account == sample[column] for column, account in person.accounts.items()
    )
