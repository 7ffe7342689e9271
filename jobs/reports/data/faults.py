"""Why a source's rows cannot be used."""


class BadRows(Exception):
    """A source gave rows that the report cannot use. The text names the column, the cause and the fix."""


class Unusable(Exception):
    """What is wrong with a cell, and what is wanted."""
