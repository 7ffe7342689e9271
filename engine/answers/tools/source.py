"""The declared question that a message asks, and its tool's answer."""

from dataclasses import dataclass

from engine.answers.base import Answer, Context, Query


@dataclass(frozen=True)
class ToolQuestions:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        return None
