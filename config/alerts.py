"""A report's `alerts`: conditions on its measures, which are watched between its posts."""

from config.fields import Names, Spec


class Alert(Spec):
    measure: str
    # Each combination of these dimensions has its own alert.
    by: Names = []
