"""A report's source that is a Prometheus query, and what can be told from a query's text."""

import re

from config.fields import Duration
from config.tools.base import ToolSpec

AT, VALUE = "at", "value"
# In a range query and in an instant query, the length of time that a sample describes.
STEP, WINDOW = "$step", "$window"
PLACEHOLDER = re.compile(r"\$\{?\w+\}?")

_TEXT_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|#[^\n]*)""")
_GIVES_RATES = re.compile(
    r"\b(?:i?rate|deriv|quantile|quantile_over_time|histogram_(?:quantile|fraction|avg))(?=\s*(?:\(|by\b|without\b))"
    # A division by a number only changes the unit.
    r"|/(?![\s(]*[0-9.])"
    # A recording rule, as they are usually named.
    r"|[\w:]+:(?:\w*_)?(?:i?rate(?:[0-9]+[smhdw])?|ratio|p[0-9]{2,3}|quantile)(?![a-z])\w*"
)
_GIVES_LEVELS = re.compile(r"\b(?:avg|(?:avg|min|max|last|stddev|stdvar)_over_time)(?=\s*(?:\(|by\b|without\b))")


def code_of(query: str) -> str:
    """Without its texts, comments and label matchers, in which any word may stand."""
    return re.sub(r"(?<!\$)\{[^{}]*\}", "", _TEXT_OR_COMMENT.sub(" ", query))


def rate_in(query: str) -> str | None:
    """The part of it which shows that it gives rates, ratios or quantiles."""
    found = _GIVES_RATES.search(code_of(query))
    return found[0] if found else None


def level_in(query: str) -> str | None:
    """The part of it which shows that it gives averages or extremes."""
    found = _GIVES_LEVELS.search(code_of(query))
    return found[0] if found else None


def gives_amounts(query: str) -> bool:
    """Whether each sample is of its own stretch of time alone, so that a sum of them counts nothing twice."""
    code = code_of(query)
    # A subquery's inner ranges are its own affair.
    has_fixed_range = re.search(r"\[\s*[0-9]", code) and not re.search(r"\[\s*\$\w+\s*:", code)
    return bool(PLACEHOLDER.search(code)) and not has_fixed_range


def over(query: str, seconds: int) -> str:
    """With this length in place of `$step` or `$window`. In a text, `$` belongs to `label_replace`."""
    parts = _TEXT_OR_COMMENT.split(query)
    parts[::2] = [PLACEHOLDER.sub(f"{seconds}s", part) for part in parts[::2]]
    return "".join(parts)


class PrometheusToolSpec(ToolSpec):
    query: str
    # None for the usual server.
    server: str | None = None
    # None for an instant query.
    step: Duration | None = None
    # The columns that the report reads.
    columns: list[str]

    @property
    def system(self) -> str:
        return f"prometheus {self.server or ''}".strip()
