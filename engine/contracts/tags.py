"""Where a request's values stand, by what was learnt from its workflow's marked examples."""

from engine.contracts.base import Contract


class Tag(Contract):
    input: str
    # In the normalised message.
    start: int
    end: int
    is_sure: bool


class Tags(Contract):
    """A draft keeps those of its first planning, so that a later edit to the examples cannot change how it is read."""

    workflow: str
    values: list[Tag] = []
    # The inputs that the examples mark, and the stretches whose words they have only around values.
    inputs: list[str] = []
    usual: list[tuple[int, int]] = []
