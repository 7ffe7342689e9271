"""`gather` in a workflow: looking for the receipts of earlier requests."""

from typing import Self

from pydantic import Field, model_validator

from config.fields import Spec
from config.tools.follow_up import FollowUp


class Gather(Spec):
    """A request that only says which earlier ones it is for is offered their receipts."""

    # The input that links to one of those.
    link: str
    # A read tool that gives rows with a `file`. It gets the arguments `since` and `until` too.
    find: FollowUp
    # A receipt belongs to an earlier request if it is dated at most this far from its days.
    days_around: int = Field(default=7, ge=0, le=366)

    @model_validator(mode="after")
    def _plain_arguments(self) -> Self:
        if "{{" in repr(self.find.args) or self.find.args.keys() & {"since", "until"}:
            raise ValueError("Errand gives `since` and `until`, and fills in no template here. Write other values out.")
        return self
