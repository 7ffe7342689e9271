"""What word processors and Chinese input methods put in place of a space or a sign of YAML and Turtle."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from config.files import read_text
from config.problems import Problem

_QUOTED = r""""(?:[^"\\\n]|\\.)*"|(?<!\w)'[^'\n]*'"""
_CHINESE = "\u3001-\u9fff\uff01-\uff5e"
_NARROW_SPACES = "\u00a0\u2002-\u200a\u202f"
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
_WIDE_SPACE = "\u3000"
_SPACES = f"(?P<invisible>[{_INVISIBLE}])|[{_NARROW_SPACES}]"
_ANY_UNUSUAL_SPACE = re.compile(f"[{_INVISIBLE}{_NARROW_SPACES}{_WIDE_SPACE}]")
_IN_TURTLE = re.compile(f"(?P<kept>{_QUOTED})|{_SPACES}|{_WIDE_SPACE}")
# A wide space stays inside Chinese wording, and in an indentation, where it may stand for one space or for two.
_IN_YAML = re.compile(
    f"(?P<kept>{_QUOTED}|^ *{_WIDE_SPACE}+(?= *\\S)|(?<=[{_CHINESE}]){_WIDE_SPACE}+(?=[{_CHINESE}]))"
    f"|{_SPACES}|{_WIDE_SPACE}",
    re.MULTILINE,
)
# The others are full-width forms, which Unicode itself maps.
_MEANT = dict(zip("“”„‘’。、【】《》–—−•", '"""\'\'.,[]<>----', strict=True))
_SIGN = f"[{''.join(_MEANT)}\uff01-\uff5e{_WIDE_SPACE}]"
# After a Chinese character a sign is usually wording, unless it is a line's first colon or leads to the next key.
_SUSPECT = re.compile(f"(?<![{_CHINESE}]){_SIGN}|，(?= *[a-z_]+ *[:：])|[｝］】] *(?=[,}}]|$)")
_KEY_COLON = re.compile("[^:：]*：")


def read_definition(root: Path, file: str) -> str:
    """The text of a YAML or Turtle file, with plain spaces for the unusual ones outside quotes."""
    text = read_text(root, file)
    if not _ANY_UNUSUAL_SPACE.search(text):
        return text
    pattern = _IN_TURTLE if file.lower().endswith(".ttl") else _IN_YAML
    return pattern.sub(lambda found: found["kept"] or ("" if found["invisible"] else " "), text)


def retyping(sign: str) -> str:
    """The fix for a sign that only looks like the one that was meant."""
    if sign == _WIDE_SPACE:
        return "Indent with ordinary spaces instead of full-width ones."
    meant = _MEANT.get(sign) or unicodedata.normalize("NFKC", sign)
    if meant in "\"'":
        return f"Type straight quotes ({meant}) instead of `{sign}`."
    if meant.isalnum():
        return f"Type ordinary letters and digits instead of full-width ones such as `{sign}`."
    spaced = " and a space" if meant in ":," else ""
    return f"Type `{meant}`{spaced} instead of `{sign}`, with the input method in English."


def sign_in_sql(sql: str) -> str | None:
    """Outside its texts, quoted names and comments. A Chinese name may hold brackets, as in 金额（元）."""
    others = rf"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|(?:--|#)[^\n]*|/\*.*?\*/|\$\$.*?\$\$|[{_CHINESE}]\w*（\w*）"""
    found = re.search("[，；（）＝：“”‘’]", re.sub(others, " ", sql, flags=re.DOTALL))
    return found and found[0]


def with_likely_cause(problem: Problem, text: str) -> Problem:
    """A parser says what it expected, and not that the line holds a sign which looks just like it."""
    if problem.severity != "error" or problem.line is None or "instead of" in problem.fix:
        return problem
    lines = dict(enumerate(text.split("\n"), 1))
    numbers = [problem.line]
    if problem.message.startswith("This is not"):
        # A parser may notice only later: on the next line, or at the next key that has a real colon.
        wide_keys = [number for number, line in lines.items() if re.match(r" *[a-z_]+：", line)]
        numbers += [problem.line - 1, problem.line + 1, *wide_keys]
    for number in numbers:
        bare = re.sub(f"{_QUOTED}|(?:^| )#.*", " ", lines.get(number, ""))
        if bare.startswith("```"):
            return replace(problem, fix="Remove the lines of ``` that were copied with it.")
        if found := _KEY_COLON.match(bare) or _SUSPECT.search(bare):
            sign = found[0].rstrip(" ")[-1]
            return replace(problem, fix=f"Line {number}: {retyping(sign)} If that is not it: {problem.fix}")
    return problem
