"""Which of a system's operations are imported, and the scopes that they demand."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import count

from bot.cli.output import WrongUsage
from config.problems import suggest
from config.tools.base import ToolSpec


@dataclass(frozen=True)
class Choice:
    """Whatever has one of the tags or one of the names, in any case and with `*` for any text. With none, all."""

    tags: Sequence[str] = ()
    names: Sequence[str] = ()

    def takes(self, tags: Collection[str], names: Collection[str]) -> bool:
        return not (self.tags or self.names) or _any_match(self.tags, tags) or _any_match(self.names, names)

    def check(self, tags: Collection[str], names: Collection[str]) -> None:
        for what, patterns, offered in (("tag", self.tags, tags), ("name", self.names, names)):
            for pattern in patterns:
                if not _any_match([pattern], offered):
                    raise WrongUsage(f"No operation has the {what} `{pattern}`. {suggest(pattern, set(offered))}")


def _any_match(patterns: Iterable[str], offered: Collection[str]) -> bool:
    wanted = [pattern.casefold().replace("[", "[[]") for pattern in patterns]
    return any(fnmatchcase(text.casefold(), pattern) for pattern in wanted for text in offered)


def scope_stem(title: str, kind: str, others: Iterable[ToolSpec]) -> str:
    """A system chooses its own title, and must not get by it a scope that was granted for `others`."""
    words = [word for word in re.findall(r"[^\W_]+", title[:40].lower()) if word != kind]
    stem = "_".join([*words, kind])
    taken = {scope.partition(".")[0] for spec in others for scope in spec.scopes}
    stems = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(free for free in stems if free not in taken)


@dataclass(frozen=True)
class Scopes:
    stem: str
    # From the command line, for every tool.
    given: Sequence[str]
    existing: Mapping[str, ToolSpec]

    def of(self, name: str, action: str) -> list[str]:
        """A file that is replaced keeps its scopes, since grants and workflows name them."""
        kept = self.existing[name].scopes if name in self.existing else []
        return list(self.given or kept or [f"{self.stem}.{action}"])
