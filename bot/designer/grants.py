"""What errand.yaml lets an owner use."""

from dataclasses import dataclass

from bot.company import Company
from config.people import Person
from config.tools.base import ToolSpec
from engine.orchestrator.planning.tool_tasks import reachable_from

# Any colleague can see these of anyone.
OPEN_COLUMNS = ("id", "name", "email", "office", "language", "manager", "department")


@dataclass(frozen=True)
class Grant:
    # Their roles that may own a new workflow.
    roles: list[str]
    tools: dict[str, ToolSpec]
    # With the backups, look-ups and undoings of those tools.
    callable: frozenset[str]
    scopes: frozenset[str]
    documents: list[str]
    columns: list[str]


def grant_of(company: Company, person: Person) -> Grant:
    workspace, registry = company.workspace, company.registry
    grants = {role.lower(): grant for role, grant in workspace.settings.designer.grants.items()}
    owning = {
        *grants,
        workspace.settings.operators.lower(),
        *map(workspace.owner_of, company.planner.workflows.values()),
    }
    own = [grants[role] for role in person.roles if role in grants]
    tools = {name: tool for grant in own for name in grant.tools if (tool := registry.describe(name))}
    reachable = [called for tool in tools.values() for called in reachable_from(tool, registry)]
    return Grant(
        roles=[role for role in person.roles if role in owning],
        tools=tools,
        callable=frozenset(called.name for called in reachable),
        scopes=frozenset(scope for called in reachable for scope in called.scopes),
        documents=list(dict.fromkeys(folder for grant in own for folder in grant.documents)),
        columns=list(dict.fromkeys([*OPEN_COLUMNS, *(column.lower() for grant in own for column in grant.columns)])),
    )
