"""Planning without running, and adding a rule to the starter."""

from bot.cli.commands.plan import propose
from bot.company import load_company
from tests.support.office import NOW

PREFIXES = """
@prefix : <urn:company#> . @prefix er: <urn:errand:vocabulary#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


async def plan(company, text, who="mei", now=NOW):
    return await propose(company, text, company.workspace.directory.get(who), now)


def graph(proposal):
    return {task.task_id: task.depends_on for task in proposal.plan.tasks}


def with_rule(starter, when, adds='er:approver "hr"'):
    rule = (
        f':Extra a er:Rule ; er:workflow "expense" ; er:because "So." ; {when} er:adds [ er:task "extra" ; {adds} ] .'
    )
    starter.write(
        "rules/extra.ttl", PREFIXES + ":Flight rdfs:subClassOf :Travel . :Train rdfs:subClassOf :Travel .\n" + rule
    )
    return load_company(starter.root)
