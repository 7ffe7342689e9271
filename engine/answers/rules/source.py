"""Who approves a request and how to make one, from the plan that it would get."""

from dataclasses import dataclass

from engine.answers.base import Answer, Context, Query


@dataclass(frozen=True)
class Rules:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        return None
