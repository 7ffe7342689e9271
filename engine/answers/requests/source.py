"""Where the asker's requests stand, what they add up to, and what waits for the asker."""

from dataclasses import dataclass

from engine.answers.base import Answer, Context, Query


@dataclass(frozen=True)
class OwnRequests:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        return None
