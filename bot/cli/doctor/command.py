"""Running every check at once, and printing what was found."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Awaitable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import get_args

from adapters.findings import Finding, Status
from bot.cli.doctor.databases import check_databases, check_state
from bot.cli.doctor.hosts import check_proxies, check_tools
from bot.cli.doctor.platforms import check_platforms
from bot.cli.doctor.prometheus import check_prometheus
from bot.cli.doctor.tools import check_mail_tools
from bot.cli.output import print_json, safe
from bot.company import Company, load_company
from config import knowledge
from config.problems import Problem, WorkspaceError
from config.workspace import Workspace
from engine.answers.documents.reranker import open_reranker
from engine.faults import describe_fault
from engine.nlp.embeddings import describe_router
from engine.orchestrator.llm.language_model import LanguageModel
from engine.runtime.clocks import SystemClock

_SUBJECTS_SHOWN = 10


async def run_doctor(root: Path, *, as_json: bool, connect_bot: bool = False) -> bool:
    # The adapters would log each outage that the findings already tell of.
    logging.getLogger("adapters").addHandler(logging.NullHandler())
    return print_findings(await _examine(root, connect_bot), as_json=as_json)


def print_findings(findings: list[Finding], *, as_json: bool) -> bool:
    """Also says whether none has failed."""
    ok = all(finding.status != "failed" for finding in findings)
    if as_json:
        print_json({"ok": ok, "findings": [asdict(finding) for finding in findings]})
    else:
        print(*map(safe, _lines(findings)), sep="\n")
    return ok


async def _examine(root: Path, connect_bot: bool) -> list[Finding]:
    try:
        company = load_company(root)
    except WorkspaceError as error:
        rest = Finding("Everything else", "untested", "Nothing is tried until the workspace has no errors.")
        return [*map(_finding_of, error.problems), rest]
    workspace = company.workspace
    checks = {
        "State": check_state(workspace),
        "Databases": check_databases(workspace),
        "Prometheus": check_prometheus(workspace),
        "Tools": check_tools(workspace),
        "Mail": check_mail_tools(workspace),
        "Proxies": check_proxies(workspace.settings),
        "Messengers": check_platforms(company, connect_bot=connect_bot),
        "Understanding": _check_understanding(company),
    }
    found = await asyncio.gather(*(contained(subject, check) for subject, check in checks.items()))
    own = [Finding("Workspace", "ok", "Its files have no errors."), *map(_finding_of, company.warnings)]
    return own + [finding for findings in found for finding in findings]


async def contained(subject: str, check: Awaitable[list[Finding]]) -> list[Finding]:
    try:
        return await check
    except Exception as error:  # noqa: BLE001 - The other checks still count, and its message may quote a secret.
        fix = "Check the addresses in these settings. If they are right, report this as a bug in Errand."
        return [Finding(subject, "failed", f"The check broke off: {describe_fault(error).strip()}", fix)]


def _finding_of(problem: Problem) -> Finding:
    place = problem.file if problem.line is None else f"{problem.file}:{problem.line}"
    return Finding(place, "failed" if problem.severity == "error" else "warning", problem.message, problem.fix)


def _lines(findings: list[Finding]) -> Iterator[str]:
    """Findings that say the same share a line, since hundreds of people can have one trouble."""
    alike: dict[tuple[Status, str, str], list[str]] = defaultdict(list)
    for finding in findings:
        alike[finding.status, finding.message, finding.fix].append(finding.subject)
    for (status, message, fix), subjects in alike.items():
        more = f" and {len(subjects) - _SUBJECTS_SHOWN} more (see --json)" if subjects[_SUBJECTS_SHOWN:] else ""
        label = status.upper() if status == "failed" else status
        yield f"{label:9}{', '.join(subjects[:_SUBJECTS_SHOWN])}{more}: {message}"
        if fix:
            yield f"{'':9}{'to see' if status == 'untested' else 'fix'}: {fix}"
    counts = Counter(finding.status for finding in findings)
    yield "\n" + ", ".join(f"{status}: {counts[status]}" for status in get_args(Status))


async def _check_understanding(company: Company) -> list[Finding]:
    """Which router and reranker are active, and whether the language model answers."""
    settings, embedder = company.workspace.settings, company.embedder
    loads = embedder is None or await asyncio.to_thread(embedder.embed, ["a test"]) is not None
    findings = [
        Finding("Router", "ok" if loads else "warning", f"It uses {describe_router(settings.routing, embedder)}")
    ]
    if embedder and loads:
        findings += await asyncio.to_thread(_check_reranker, company.workspace)
    if settings.llm.enabled:
        model = LanguageModel(settings.llm, SystemClock())
        problem = await model.check()
        await model.close()
        words = problem or f"It answers. {model.dialect.described()}"
        findings.append(Finding("Language model", "failed" if problem else "ok", words))
    return findings


def _check_reranker(workspace: Workspace) -> list[Finding]:
    """Without documents it is never used, so it is not downloaded."""
    reranker = open_reranker(workspace.settings.routing, workspace.root)
    if not (reranker and knowledge.list_documents(workspace.root / knowledge.FOLDER).entries):
        return []
    status: Status = "ok" if reranker.load() else "warning"
    return [Finding("Reranker", status, reranker.problem or f"Passages of documents are read by {reranker.source}")]
