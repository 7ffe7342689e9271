"""The passage that answers a question."""

from dataclasses import dataclass

from engine.answers.base import Answer, Context, Query


@dataclass(frozen=True)
class Documents:
    context: Context

    async def answer(self, query: Query) -> Answer | None:
        return None
