"""Whether a workflow's edits keep within their author's grant. It reads the files, whichever panel wrote them."""

from collections.abc import Iterator
from typing import Any

from bot.designer.controls import strings_in
from bot.designer.editing.turtle_text import Description, literals_in, parts_in, texts_in
from bot.designer.editing.yaml_text import Data, data_in
from bot.designer.files import turtle_in
from bot.designer.keys import Keys
from bot.designer.sandbox import check_template
from bot.designer.working_copy import Invalid, WorkingCopy
from config.templates import as_template
from engine.i18n import _
from ontology.turtle import ER

# Under these keys stand names that people choose, and a step may well be called `args` or `tool`.
_OF_NAMES = ("inputs", "columns", "fields", "tasks", "documents", "tables", "totals")
_CONDITIONS = ("when", "required_when", "expect")
_WORDING = ("done", "tell", "refuse", "warn")
# Nothing compiles these.
_PLAIN_WORDS = ("examples", "not_examples", "keywords", "label", "title", "ask", "because", "cues", "samples")
_NOT_GRANTED = _(
    "The tool {name} is not granted to you, so you cannot call it or change what it is sent. Ask an operator."
)
_NO_SCOPE = _("The scope {name} is not granted to you. Ask an operator.")
_NOT_YOURS = _("Only an operator can change `{key}`, in the workflow's file.")


def check_workflow(copy: WorkingCopy) -> None:
    """Raises Invalid."""
    grant = copy.grant
    for file, edit in copy.edits.items():
        if file.startswith("workflows/") and edit.text:
            before, after = data_in(edit.base or ""), data_in(edit.text)
            _check_keys(copy, before, after)
            calls, templates = (set(find(after)) - set(find(before)) for find in (calls_in, _templates_in))
        elif file.startswith("rules/"):
            old, new = (list(turtle_in(text or "").statements.values()) for text in (edit.base, edit.text))
            calls, templates = (set(find(new)) - set(find(old)) for find in (_calls_of_rules, _templates_of_rules))
        else:
            continue
        for tool, _arguments in sorted(calls):
            if tool not in grant.tools:
                raise Invalid(_NOT_GRANTED.format(name=tool))
        for key, template in sorted(templates):
            check_template(template, grant.columns, key)


def _check_keys(copy: WorkingCopy, before: Data, after: Data) -> None:
    fixed = ["report", "tables", "keep_off", "public", "name", "owner"] if before else ["report", "tables", "public"]
    for key in (key for key in fixed if before.get(key) != after.get(key)):
        raise Invalid(_NOT_YOURS.format(key=key))
    if not before and after.get("owner") not in copy.grant.roles:
        raise Invalid(_NOT_YOURS.format(key="owner"))
    old, new = (set(Keys(data).names("scopes")) for data in (before, after))
    for scope in sorted(new - old - copy.grant.scopes):
        raise Invalid(_NO_SCOPE.format(name=scope))


def _parts_of(part: Any, name: str = "") -> Iterator[tuple[str, Data]]:
    """Each mapping whose keys are Errand's own, such as a step or a check, with the name of what it belongs to."""
    if isinstance(part, list):
        for item in part:
            yield from _parts_of(item, name)
    elif isinstance(part, dict):
        yield name, part
        for key, value in part.items():
            if key in _OF_NAMES and isinstance(value, dict):
                for inner, named in value.items():
                    yield from _parts_of(named, inner)
            elif key not in ("args", *_WORDING, *_PLAIN_WORDS):
                yield from _parts_of(value, name)


def calls_in(data: Any) -> Iterator[tuple[str, str]]:
    """Each tool with its arguments and its step, so that a second call is a new one."""
    for name, part in _parts_of(data):
        if "tool" in part or "needs" in part:
            yield str(part.get("needs") or part["tool"]), repr([name, part.get("args")])


def _templates_in(data: Data) -> Iterator[tuple[str, str]]:
    """Each with its key, so that one which is copied to another kind of place is a new one."""
    for _name, part in _parts_of(data):
        for key, value in part.items():
            if key == "args" and isinstance(value, dict):
                yield from ((f"args.{name}", text) for name, argument in value.items() for text in strings_in(argument))
            elif key in _CONDITIONS:
                yield key, as_template(str(value))
            elif key in _WORDING or (key not in _PLAIN_WORDS and isinstance(value, str)):
                yield from ((key, text) for text in strings_in(value))


def _calls_of_rules(statements: list[Description]) -> Iterator[tuple[str, str]]:
    for addition in (addition for rule in statements for addition in parts_in(rule, ER.adds)):
        for tool in texts_in(addition, ER.tool):
            yield tool, repr([addition.get(ER.task), addition.get(ER.argument)])


def _templates_of_rules(statements: list[Description]) -> Iterator[tuple[str, str]]:
    return (("", words) for rule in statements for predicate, words in literals_in(rule) if predicate == ER.value)
