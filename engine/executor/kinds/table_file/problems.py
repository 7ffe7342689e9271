"""Why a file cannot be read."""

from engine.contracts.result import ErrorCode, ToolFailure

_SHOWN_CHARACTERS = 40


class Unreadable(ToolFailure):
    """The text names the place, the cause and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.BAD_ARGUMENTS, message)


def quoted(cell: object) -> str:
    return f"`{' '.join(str(cell).split())[:_SHOWN_CHARACTERS]}`"
