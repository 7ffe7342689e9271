"""The starter's workflows as templates: the files that each needs in another workspace."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from config.definitions import Definitions, read_sources
from config.files import read_text
from config.phrase_files import phrase_paths
from config.questions import DeclaredQuestion, question_paths
from config.scaffold import STARTER
from config.scenarios import scenario_files
from config.yaml_files import parse_yaml

# The keys whose value may name another definition, and the folder in which that one is.
_REFERRING_KEYS = {"tool": "tools", "source": "tools", "report": "reports", "of": "workflows"}


@dataclass
class Template:
    # The text of each file to copy, by its path in a workspace.
    files: dict[str, str] = field(default_factory=dict)
    # The workspace's own files that stand in for some of the starter's, since they define the same name.
    stand_ins: list[str] = field(default_factory=list)


@cache
def starter_files() -> dict[str, str]:
    others = [path.relative_to(STARTER).as_posix() for path in (*phrase_paths(STARTER), *question_paths(STARTER))]
    return read_sources(STARTER) | {file: read_text(STARTER, file) for file in (*scenario_files(STARTER), *others)}


def titles() -> dict[str, dict[str, str]]:
    """Of each template, by language."""
    workflows = [parse_yaml(file, text)[0] for file, text in starter_files().items() if file.startswith("workflows/")]
    return {workflow["name"]: workflow["title"] for workflow in workflows}


def template_for(name: str, present: Definitions, questions: Mapping[str, DeclaredQuestion]) -> Template:
    """The workflow and all that it refers to, less what the workspace has its own version of."""
    template, starter, first = Template(), starter_files(), f"workflows/{name}.yaml"
    wanted = [first]
    # The list grows while it is walked.
    for file in wanted:
        folder, _, defined = file.removesuffix(".yaml").partition("/")
        if folder == "questions" and defined in questions and questions[defined].origin.file != file:
            template.stand_ins.append(questions[defined].origin.file)
            continue
        own = present.origins.get((folder, defined))
        if own and file != first and present.sources[own.file] != starter[file]:
            template.stand_ins.append(own.file)
            continue
        template.files[own.file if own else file] = starter[file]
        wanted += [other for other in dict.fromkeys(_needed_by(file)) if other in starter and other not in wanted]
    return template


def _needed_by(file: str) -> Iterator[str]:
    """Files that it may need. In the starter, each file is named for what it defines or is about."""
    text = starter_files()[file]
    folder, _, name = file.removesuffix(".yaml").partition("/")
    if folder == "rules":
        yield from (f"tools/{tool}.yaml" for tool in re.findall(r'er:tool "([^"]+)"', text))
    elif folder not in ("scenarios", "phrases"):
        yield from _referred_to(parse_yaml(file, text)[0])
    if folder == "tools":
        yield from _questions_answered_by(name)
    if folder == "workflows":
        yield f"rules/{name}.ttl"
        yield f"phrases/{name}.txt"
        scenario = re.compile(rf"scenarios/{name.replace('_', '-')}[-.]")
        yield from filter(scenario.match, starter_files())


def _questions_answered_by(tool: str) -> Iterator[str]:
    for file, text in starter_files().items():
        if file.startswith("questions/") and parse_yaml(file, text)[0]["tool"] == tool:
            yield file


def _referred_to(data: Any) -> Iterator[str]:
    if isinstance(data, list):
        for item in data:
            yield from _referred_to(item)
    elif isinstance(data, dict):
        for key, value in data.items():
            if key in _REFERRING_KEYS and isinstance(value, str):
                yield f"{_REFERRING_KEYS[key]}/{value}.yaml"
            yield from _referred_to(value)
