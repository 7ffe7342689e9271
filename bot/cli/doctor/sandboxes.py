"""The tools marked `sandbox`, and what a dry run does with each."""

from adapters.findings import Finding
from config.tools.sql import SqlToolSpec
from config.workspace import Workspace
from engine.executor.sandboxes import Sandboxes


def check_sandboxes(workspace: Workspace) -> list[Finding]:
    sandboxes, findings = Sandboxes(workspace), []
    for spec in workspace.definitions.tools.values():
        if not spec.sandbox or spec.effect == "read":
            continue
        subject = f"Sandbox tool {spec.name}"
        if objection := sandboxes.objection(spec, workspace.definitions):
            message = f"`errand chat` and `errand test` never write to its system, since {objection}."
            fix = "If that is a real system, remove `sandbox: true` from the tool's file."
            findings.append(Finding(subject, "warning", message, fix))
        elif isinstance(spec, SqlToolSpec):
            message = f"`errand chat` really writes to the workspace's own database `{spec.database}`."
            findings.append(Finding(subject, "ok", message))
        else:
            message = "`errand chat` and `errand test` really make this write, and anyone can approve it there."
            fix = "Unless it reaches only a test system, remove `sandbox: true` from the tool's file."
            findings.append(Finding(subject, "warning", message, fix))
    return findings
