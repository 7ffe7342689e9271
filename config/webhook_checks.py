"""Mistakes in the settings of webhooks."""

from collections.abc import Iterator
from typing import Any

from config.outside import must_be_given
from config.problems import Fault, KeyPath, Problem, suggest
from config.settings import variable_for
from config.templates import TemplateFault, as_template, references
from config.webhooks import POST_NAMES, Post, Sample, Webhook
from config.workflows import Workflow
from config.workspace import Workspace


def webhook_problems(workspace: Workspace) -> Iterator[Problem]:
    origin, workflows = workspace.settings_origin, workspace.definitions.workflows
    for name, webhook in workspace.settings.webhooks.items():
        workflow, is_wanted = workflows.get(webhook.workflow), bool(webhook.secret or not webhook.optional)
        errors = list(_template_faults(webhook))
        if webhook.sample and not errors:
            errors += _sample_faults(webhook, webhook.sample)
        if workflow and is_wanted:
            errors += _input_faults(webhook, workflow)
        elif is_wanted:
            errors.append(
                (("workflow",), f"There is no workflow `{webhook.workflow}`.", suggest(webhook.workflow, workflows))
            )
        for path, message, fix in errors:
            yield origin.problem(("webhooks", name, *path), message, fix)
        # Only warnings, so that the owner's leaving does not stop the workspace from loading.
        for path, message, fix in _reasons_to_refuse(workspace, name, webhook) if is_wanted else ():
            yield origin.problem(("webhooks", name, *path), message, fix, warning=True)


def _reasons_to_refuse(workspace: Workspace, name: str, webhook: Webhook) -> Iterator[Fault]:
    directory, workflow = workspace.directory, workspace.definitions.workflows.get(webhook.workflow)
    if webhook.secret is None:
        fix = f"Set {variable_for('webhooks', name, 'secret')} to the secret that the other system has."
        yield (), f"The webhook `{name}` is off, because it has no secret yet.", fix
    if (owner := directory.get(webhook.owner)) is None:
        message = f"The webhook `{name}` is refused, because its owner `{webhook.owner}` is not in people.csv."
        yield ("owner",), message, suggest(webhook.owner, (person.id for person in directory))
    elif workflow and not webhook.acts_for and not workflow.may_be_started_by(owner.roles):
        message = f"The webhook `{name}` is refused, because its owner lacks the role `{workflow.role}`."
        yield ("owner",), message, "Give it an owner who has that role."
    if webhook.people_by and not any(webhook.people_by in person.facts for person in directory):
        columns = {column for person in directory for column in person.facts}
        yield ("people_by",), f"people.csv has no column `{webhook.people_by}`.", suggest(webhook.people_by, columns)


def _template_faults(webhook: Webhook) -> Iterator[Fault]:
    of_post: dict[KeyPath, Any] = {("each",): webhook.each and as_template(webhook.each)}
    if handshake := webhook.handshake:
        of_post |= {("handshake", "when"): as_template(handshake.when), ("handshake", "answer"): handshake.answer}
    of_event: dict[KeyPath, Any] = {("inputs", name): template for name, template in webhook.inputs.items()}
    of_event |= {("when",): webhook.when and as_template(webhook.when)}
    of_event |= {("id",): webhook.id, ("acts_for",): webhook.acts_for}
    for path, template in (of_post | of_event).items():
        known = POST_NAMES if path in of_post else ("event", *POST_NAMES)
        try:
            read = {name for name, _ in references(template)}
        except TemplateFault as fault:
            yield path, f"{fault}.", "Correct the template."
            continue
        for unknown in sorted(read - {*known}):
            yield path, f"There is no `{unknown}` here.", f"It can read: {', '.join(known)}."
        if path == ("id",) and not read:
            message = "Every event would have the same id, so only the first would start a request."
            yield path, message, 'Name the event\'s own id, as in "{{ event.id }}".'


def _input_faults(webhook: Webhook, workflow: Workflow) -> Iterator[Fault]:
    for given in sorted(webhook.inputs.keys() - workflow.inputs.keys()):
        yield ("inputs", given), f"`{workflow.name}` has no input `{given}`.", suggest(given, workflow.inputs)
    for wanted, spec in workflow.inputs.items():
        if wanted not in webhook.inputs and must_be_given(spec):
            yield ("inputs",), f"`{workflow.name}` needs the input `{wanted}`.", "Add it to `inputs` here."


def _sample_faults(webhook: Webhook, sample: Sample) -> Iterator[Fault]:
    post = Post(sample.body, sample.headers, sample.query)
    try:
        events = [webhook.mapped(post, event) for event in webhook.events_in(post)]
    except TemplateFault as fault:
        yield ("sample",), f"The sample does not fit the mapping: {fault}.", "Correct the template, or the sample."
    else:
        if not any(events):
            yield ("sample",), "No event of the sample counts.", "Correct `when`, or the sample."
