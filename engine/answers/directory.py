"""Who someone is, and whom to go to."""

from dataclasses import dataclass

from engine.answers.base import Answer, Context, Query


@dataclass(frozen=True)
class People:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        return None
