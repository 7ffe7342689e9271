"""Delegating one's approvals is a workflow of Errand's own, so it is confirmed and audited like any other."""

import re

from config.tools.base import ToolSpec
from config.workflows import Workflow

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
        "title": {"en": "Delegation", "zh": "审批委托"},
        "examples": ["delegate my approvals to NAME until Friday", "下周审批委托给某某", "delegate"],
        "scopes": TOOL.scopes,
        "inputs": {
            "delegate": {
                "type": "person",
                "label": {"en": "Delegate", "zh": "受托人"},
                "ask": {"en": "Who should decide for you?", "zh": "委托给谁？"},
            },
            "period": {
                "type": "period",
                "looks": "future",
                "label": {"en": "When", "zh": "时间"},
                "ask": {"en": "Which days?", "zh": "委托哪几天？"},
            },
        },
        "tasks": {
            "delegate": {
                "title": {"en": "Delegate your approvals", "zh": "设置委托"},
                "tool": TOOL.name,
                "args": {"delegate": "{{ delegate }}", "starts": "{{ period.start }}", "ends": "{{ period.end }}"},
                "checks": [
                    {
                        "expect": "result.is_set",
                        "refuse": {
                            "en": "Please name a colleague other than yourself.",
                            "zh": "请委托给本人以外的同事。",
                        },
                    }
                ],
            }
        },
        "done": {
            "en": "{{ delegate }} can decide your approvals then, and so can you. To end it, say “stop delegating”.",
            "zh": "这段时间 {{ delegate }} 可以代你审批，你本人也仍可审批。回复“取消委托”可提前结束。",
        },
    }
)
