"""Trying each tool, and printing what was found."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path

from adapters.findings import Finding
from bot.cli.commands.plan import person_called
from bot.cli.commands.tools import opened_tools
from bot.cli.doctor.command import print_findings
from bot.cli.output import WrongUsage
from bot.testing.tool_tests.faults import fault_findings
from bot.testing.tool_tests.trial import Trial
from config.problems import suggest
from config.tools.http import HttpToolSpec
from engine.executor.kinds.http.self_check import signature_check


async def test_tools(
    root: Path, names: Sequence[str], person_id: str | None, budget: timedelta, times: int, *, as_json: bool
) -> bool:
    findings: list[Finding] = []
    async with opened_tools(root) as (company, _, _):
        known = {spec.name: spec for spec in company.registry.specs()}
        for name in names:
            if name not in known:
                raise WrongUsage(f"There is no tool `{name}`. {suggest(name, known)}")
        directory = company.workspace.directory
        stand_ins = [*directory.holders(company.workspace.settings.operators), *directory]
        person = person_called(company, person_id or next((stand_in.id for stand_in in stand_ins), ""))
        for spec in (known[name] for name in names or sorted(known)):
            tool = company.registry.get(spec.name)
            assert tool
            if spec.is_off:
                findings.append(
                    Finding(spec.name, "untested", "It is off.", f"Set {', '.join(sorted(spec.variables))}.")
                )
                continue
            trial = Trial(tool, person)
            findings += [*await trial.examples(), *await trial.paging()]
            findings += [*await trial.latency(budget, times), *await trial.bad_inputs()]
            findings += await fault_findings(trial, company.connections.http)
            if isinstance(spec, HttpToolSpec) and spec.auth.hmac:
                checked = await signature_check(spec, trial.fitting_args())
                findings += [
                    Finding(f"{spec.name} signature ({finding.subject})", finding.status, finding.detail)
                    for finding in checked
                ]
    return print_findings(findings, as_json=as_json)
