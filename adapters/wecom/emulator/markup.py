"""What WeCom's clients make of text and of its two kinds of Markdown."""

import re

from adapters.emulators.screen import Content

MENTION = re.compile(r"<@([\w.@-]+)>")
COLOUR = re.compile(r"<font color=[^>]*>(.*?)</font>", re.DOTALL)
TABLE_RULE = re.compile(r"^ *\|? *:?-+:? *\|[ |:-]*$", re.MULTILINE)
IMAGE = re.compile(r"!\[[^\]]*\]\(")
# One pass from the left, since an escape can disarm a backtick, and code keeps its backslashes.
ESCAPE_OR_CODE = re.compile(
    r"\\(?P<escaped>[!-/:-@\[-`{-~])"
    r"|^(?P<fence>`{3,})[^`\n]*\n(?s:.*?)(?:^(?P=fence)|\Z)"
    r"|(?P<ticks>`++)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)",
    re.MULTILINE,
)
LIVE_TARGET = re.compile(
    r"!?\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([^)]*\)"
    r"|<[a-z][a-z0-9+.-]+:[^\s<>]*>"
    r"|<(?:a|img)\s[^<>]*>"
    r"|^ {0,3}\[[^\[\]]+\]: *\S+ *$",
    re.MULTILINE | re.IGNORECASE,
)
NOT_DRAWN = {
    "markdown": {"a table": TABLE_RULE, "an image": IMAGE},
    "markdown_v2": {"a colour": COLOUR, "a mention": MENTION},
}


def with_mentions(text: str) -> Content:
    return Content(body=MENTION.sub(r"@\1", text), mentions=[mention_of(name) for name in MENTION.findall(text)])


def markdown(text: str) -> Content:
    return with_mentions(COLOUR.sub(r"\1", text))


def bot_markdown(text: str) -> tuple[Content, list[str]]:
    """The smart bot's Markdown with its escapes undone, and warnings of what in it is live or not drawn."""
    active = ESCAPE_OR_CODE.sub(lambda match: "_" * len(match[0]), text)
    targets = [text[match.start() : match.end()] for match in LIVE_TARGET.finditer(active)]
    warnings = [f"live {'image' if each.startswith(('!', '<img')) else 'link'}: {each}" for each in targets]
    body = ESCAPE_OR_CODE.sub(lambda match: match["escaped"] or match[0], text)
    return Content(body=body), warnings + undrawn_syntax("markdown_v2", active)


def mention_of(userid: str) -> str:
    return "@all" if userid in ("all", "@all") else userid


def undrawn_syntax(kind: str, text: str) -> list[str]:
    found = [name for name, pattern in NOT_DRAWN.get(kind, {}).items() if pattern.search(text)]
    return [f"{kind} shows {name} as its source text" for name in found]
