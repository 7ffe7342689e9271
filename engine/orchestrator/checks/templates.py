"""Templates that Jinja accepts although a brace or a quote has slipped. They would be sent as they are written."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from config import templates
from config.lookalikes import retyping
from config.problems import Fault, KeyPath, Problem, suggest
from config.workspace import Workspace

_QUOTES = "\"'“”‘’「」"
_OF_FOLLOW_UPS = ("args", "result", "idempotency_key")
# What a template can read: each name with its parts, or with None if it may have any.
Parts = dict[str, Collection[str] | None]


def reading_faults(
    path: KeyPath,
    template: Any,
    parts: Parts,
    *,
    needing_part: Collection[str] = (),
    later: Collection[str] = (),
    wording: bool = False,
) -> Iterator[Fault]:
    """`later` are inputs that it may try to read, and that are not known yet."""
    try:
        references = templates.references(template)
    except templates.TemplateFault as fault:
        yield path, f"{fault}", "Write a template as {{ name }}, and a condition as `result.count > 0`."
        return
    for name, part in references:
        known = parts.get(name)
        if name not in parts and name in later:
            yield path, f"`{name}` is not known yet at this input.", "Read only the inputs above it, or move it down."
        elif name not in parts:
            yield path, f"Nothing here is called `{name}`.", suggest(name, parts)
        elif part == templates.WHOLE and name in needing_part:
            yield path, f"`{name}` has parts.", f"Use {' or '.join(f'{name}.{each}' for each in known or ())}."
        elif part and known is not None and part not in known:
            other = "A task can read only those that it comes after." if name == "tasks" else ""
            yield path, f"`{name}` has no `{part}` here.", suggest(part, known, otherwise=other)
    yield from damage(path, template, parts, wording=wording)


def damage(path: KeyPath, template: Any, names: Collection[str], *, wording: bool = False) -> Iterator[Fault]:
    """`names` are what it can read. It must be valid Jinja."""
    known = "|".join(names)
    for source in _strings_in(template):
        literal = templates.literal_text(source)
        if single := re.search(rf"(?<!\{{)\{{ *((?:{known})(?:\.[\w.]+)?) *\}}(?!\}})", literal):
            yield path, f"`{single[0]}` would be sent as it is written.", f"Use two braces: {{{{ {single[1]} }}}}."
        elif wide := re.search(rf"(｛)[｛{{ ]*(?:{known})\b", literal):
            yield path, f"`{source}` would be sent as it is written.", retyping(wide[1])
        elif literal.count("{") != literal.count("}") or re.search(rf"\b(?:{known})\b[\w.]* *\}}", literal):
            fix = "Write a template as {{ name }}, and a brace that is meant as {{ '}' }}."
            yield path, f"A brace is missing or left over in `{source}`.", fix
        elif wording:
            continue
        elif literal != source and _has_stray_quotes(literal):
            yield path, f"The quotes in `{source}` would be sent too.", 'Use one pair of straight quotes: "{{ name }}".'
        elif templates.is_tuple(source):
            yield path, f"The comma in `{source}` makes it a list.", "Remove it, or write the list in [ ]."
        elif re.fullmatch(r"(requester|tasks|args|result)\.[\w.]+", source) and source.partition(".")[0] in names:
            yield path, f"`{source}` would be sent as it is written.", f'Write "{{{{ {source} }}}}".'


def stray_characters(path: KeyPath, args: Any) -> Iterator[Fault]:
    """Only a doubt, since a prefix or a unit can be one character long."""
    for source in _strings_in(args):
        stray = templates.literal_text(source).strip(" ")
        if source.count("{{") == 1 and len(stray) == 1:
            fix = f"Remove it. If it is meant, write it as {{{{ {stray!r} }}}}."
            yield path, f"The `{stray}` in `{source}` is sent too, and makes the value text.", fix


def follow_up_problems(workspace: Workspace) -> Iterator[Problem]:
    """In the arguments with which a tool is undone, looked up, polled or mended."""
    tools = workspace.definitions.tools
    for tool in tools.values():
        origin = workspace.definitions.origins["tools", tool.name]
        poll = tool.pending.poll if tool.pending else None
        for key, step in {"undo": tool.undo, "lookup": tool.lookup, "pending": poll, "recover": tool.recover}.items():
            try:
                templates.references(args := step.args if step else {})
            except templates.TemplateFault:
                # The tool's own checks report it.
                continue
            yield from (origin.problem(*fault) for fault in damage((key, "args"), args, _OF_FOLLOW_UPS))
            yield from (origin.problem(*fault, warning=True) for fault in stray_characters((key, "args"), args))


def _has_stray_quotes(literal: str) -> bool:
    are_all_quotes = bool(literal.strip()) and not literal.strip(f" {_QUOTES}")
    # YAML takes the quotes for text once the opening one is lost, or has a character before it.
    return are_all_quotes or bool(re.fullmatch(r'[^"]*"|.""', literal))


def _strings_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for item in template.values() if isinstance(template, dict) else template:
            yield from _strings_in(item)
