"""Why a file cannot be read."""

from collections.abc import Collection

from engine.contracts.result import ErrorCode, ToolFailure

_SHOWN_CHARACTERS = 40


class Unreadable(ToolFailure):
    """The text names the place, the cause and the fix."""

    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.BAD_ARGUMENTS, message)


class BadCell(Exception):
    """The text says what is wrong and how to fix it, and follows the cell's place. It matters only in a row in use."""

    def __init__(self, message: str, readings: Collection[str] = ()) -> None:
        super().__init__(message)
        # The days that a date may mean.
        self.readings = readings


def place_of(cell: object, line: int, column: str) -> str:
    return f"row {line} has {'nothing' if cell in (None, '') else quoted(cell)} under `{column}`"


def quoted(cell: object) -> str:
    return f"`{' '.join(str(cell).split())[:_SHOWN_CHARACTERS]}`"
