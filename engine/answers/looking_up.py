"""Calling read tools for a question, as the person who asks it."""

import secrets
from functools import partial

from config.people import Person
from engine.answers.base import Context
from engine.contracts.request import Principal
from engine.orchestrator.inputs.choices import Lookup

# For all the calls of one answer, since the asker's next message waits behind it.
MOST_SECONDS = 2


def lookup_for(context: Context, person: Person) -> Lookup:
    principal = Principal(kind="person", id=person.id)
    return partial(context.look_up, principal, context.planner.snapshot, secrets.token_hex(16))
