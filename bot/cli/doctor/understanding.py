"""Which router is active, and whether the language model answers."""

import asyncio

from adapters.findings import Finding
from bot.company import Company
from engine.nlp.embeddings import describe_router
from engine.orchestrator.llm.language_model import LanguageModel
from engine.runtime.clocks import SystemClock


async def check_understanding(company: Company) -> list[Finding]:
    settings, embedder = company.workspace.settings, company.embedder
    loads = embedder is None or await asyncio.to_thread(embedder.embed, ["a test"]) is not None
    findings = [
        Finding("Router", "ok" if loads else "warning", f"It uses {describe_router(settings.routing, embedder)}")
    ]
    if settings.llm.enabled:
        model = LanguageModel(settings.llm, SystemClock())
        problem = await model.check()
        await model.close()
        findings.append(Finding("Language model", "failed" if problem else "ok", problem or "It answers."))
    return findings
