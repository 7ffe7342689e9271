"""Delegating one's approvals is a workflow of Errand's own, so it is confirmed and audited like any other."""

import re

from config.tools.base import ToolSpec
from config.workflows import Workflow
from engine.i18n import _

ASKS_FOR_IT = re.compile(
    r"\bdelegat\w+\b.*\b(?:to|approvals?)\b|^delegate\W*$|\b(?:approves?|covers?(?: my approvals)?) for me\b"
    r"|审批\w{0,4}(?:委托|交给|转给|代理|授权)|(?:委托|授权)\w{0,12}审批|[代替]我审批|^委托\w{0,4}$"
)
TOOL = ToolSpec(
    name="errand-delegate",
    description="Lets a colleague decide the caller's approvals for a time",
    kind="built-in",
    effect="idempotent_write",
    scopes=["errand.delegations"],
    sandbox=True,
)
WORKFLOW = Workflow.model_validate(
    {
        "name": "errand-delegate",
        "title": _("Delegation"),
        "examples": ["delegate my approvals to NAME until Friday", "下周审批委托给某某", "delegate"],
        "scopes": TOOL.scopes,
        "inputs": {
            "delegate": {
                "type": "person",
                "label": _("Delegate"),
                "ask": _("Who should decide for you?"),
            },
            "period": {
                "type": "period",
                "looks": "future",
                "label": _("When"),
                "ask": _("Which days?"),
            },
        },
        "tasks": {
            "delegate": {
                "title": _("Delegate your approvals"),
                "tool": TOOL.name,
                "args": {"delegate": "{{ delegate }}", "starts": "{{ period.start }}", "ends": "{{ period.end }}"},
                "checks": [
                    {
                        "expect": "result.is_set",
                        "refuse": _("Please name a colleague other than yourself."),
                    }
                ],
            }
        },
        "done": _("{name} can decide your approvals then, and so can you. To end it, say “stop delegating”.").format(
            name="{{ delegate }}"
        ),
    }
)
