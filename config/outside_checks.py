"""Mistakes in the settings of links, tickets, keys, webhooks and schedules."""

from collections.abc import Iterator

from config.outside import ApiKey, must_be_given
from config.problems import Problem, suggest
from config.schedules import ScheduledWorkflow
from config.settings import variable_for
from config.webhook_checks import webhook_problems
from config.workspace import Workspace


def outside_problems(workspace: Workspace) -> Iterator[Problem]:
    settings, origin = workspace.settings, workspace.settings_origin
    yield from _mail_problems(workspace)
    for name, key in settings.api_keys.items():
        yield from _key_problems(workspace, name, key)
    for name, scheduled in settings.schedules.items():
        yield from _schedule_problems(workspace, name, scheduled)
    yield from webhook_problems(workspace)
    ways_in = {
        "links": settings.links.url,
        "tickets": settings.tickets.url,
        "api_keys": settings.api_keys,
        "webhooks": any(webhook.secret for webhook in settings.webhooks.values()),
    }
    for name, is_on in ways_in.items():
        if is_on and not settings.http.enabled:
            message = f"Nothing can come in through `{name}`, because the HTTP server is off."
            yield origin.problem((name,), message, "Set `http.enabled` to true.", warning=True)


def _mail_problems(workspace: Workspace) -> Iterator[Problem]:
    links, origin, path = workspace.settings.links, workspace.settings_origin, ("links", "mail_tool")
    mailers = [name for name, spec in workspace.definitions.tools.items() if spec.kind == "smtp"]
    if links.mail_tool and links.mail_tool not in mailers:
        fix = suggest(links.mail_tool, mailers, otherwise="Add a tool with `kind: smtp`, or remove `mail_tool`.")
        yield origin.problem(path, f"`{links.mail_tool}` is not an `smtp` tool.", fix)
    elif links.mail_tool and not links.url:
        yield origin.problem(path, "No link is mailed, because links are off.", "Set `links.url`.", warning=True)


def _key_problems(workspace: Workspace, name: str, key: ApiKey) -> Iterator[Problem]:
    origin, workflows, path = workspace.settings_origin, workspace.definitions.workflows, ("api_keys", name)
    fix = f"Set {variable_for(*path, 'secret')} to a random text of its own."
    if key.secret is None:
        yield origin.problem(path, f"The key `{name}` has no secret yet.", fix, warning=True)
    elif sum(other.secret == key.secret for other in workspace.settings.api_keys.values()) > 1:
        yield origin.problem(path, f"The key `{name}` shares its secret with another.", fix)
    # Only a warning, so that the owner's leaving does not stop the workspace from loading.
    if (owner := workspace.directory.get(key.owner)) is None:
        message = f"The key `{name}` is refused, because its owner `{key.owner}` is not in people.csv."
        fix = suggest(key.owner, (person.id for person in workspace.directory))
        yield origin.problem((*path, "owner"), message, fix, warning=True)
    for granted in key.workflows:
        if (workflow := workflows.get(granted)) is None:
            yield origin.problem(
                (*path, "workflows"), f"There is no workflow `{granted}`.", suggest(granted, workflows)
            )
        elif owner and not workflow.may_be_started_by(owner.roles):
            message = f"The key `{name}` cannot start `{granted}`, because its owner lacks the role `{workflow.role}`."
            yield origin.problem((*path, "workflows"), message, "Give it an owner who has that role.", warning=True)


def _schedule_problems(workspace: Workspace, name: str, scheduled: ScheduledWorkflow) -> Iterator[Problem]:
    origin, workflows, path = workspace.settings_origin, workspace.definitions.workflows, ("schedules", name)
    if (owner := workspace.directory.get(scheduled.owner)) is None:
        message = f"The schedule `{name}` starts nothing, because its owner `{scheduled.owner}` is not in people.csv."
        fix = suggest(scheduled.owner, (person.id for person in workspace.directory))
        yield origin.problem((*path, "owner"), message, fix, warning=True)
    if (workflow := workflows.get(scheduled.workflow)) is None:
        yield origin.problem(
            (*path, "workflow"), f"There is no workflow `{scheduled.workflow}`.", suggest(scheduled.workflow, workflows)
        )
        return
    if owner and not workflow.may_be_started_by(owner.roles):
        message = f"The schedule `{name}` starts nothing, because its owner lacks the role `{workflow.role}`."
        yield origin.problem((*path, "owner"), message, "Give it an owner who has that role.", warning=True)
    for given in scheduled.inputs.keys() - workflow.inputs.keys():
        yield origin.problem(
            (*path, "inputs", given), f"`{workflow.name}` has no input `{given}`.", suggest(given, workflow.inputs)
        )
    for wanted, spec in workflow.inputs.items():
        if wanted not in scheduled.inputs and must_be_given(spec):
            yield origin.problem(path, f"`{workflow.name}` needs the input `{wanted}`.", "Add it to `inputs` here.")
