"""Where the answer to a question came from."""

from typing import Literal

from engine.contracts.base import Contract

# `none` is for saying that Errand does not know.
SourceName = Literal["requests", "rules", "directory", "tool", "documents", "data", "none"]
# How the ids of the cards under answers begin. The rest is the key of the question's event.
PREFIX = "answer-"


class Provenance(Contract):
    source: SourceName
    # What it rests on: references of requests, or names of workflows, people, tools or documents.
    cites: list[str] = []
