"""Links from a request to earlier ones: what an input says of them, and what it is given to choose from."""

from dataclasses import dataclass

from rdflib import Literal

from config.fields import Name
from config.workflows import InputSpec, Workflow
from engine.contracts.summary import Summary
from engine.i18n import _
from engine.nlp.masking import MASK
from engine.nlp.spans import normalise_known
from engine.orchestrator.inputs.descriptions import has_word
from ontology.rules import Term

_SHOWN = _("{inputs} (ref {id})")


class LinkSpec(InputSpec):
    """The keys of any type whose choices are the requester's earlier requests."""

    # The workflow of those requests.
    of: Name
    # True to offer those that are still under way too.
    under_way: bool = False

    def admits(self, request: Summary, person_id: str) -> bool:
        statuses = ("done", "partly_done", "running") if self.under_way else ("done",)
        return request.requester == person_id and request.workflow == self.of and request.status in statuses

    def is_mentioned_in(self, text: str) -> bool:
        """It takes normalised text."""
        return any(has_word(text, normalise_known(word)) for word in (*self.hinted_by, *self.label.variants.values()))


@dataclass(frozen=True)
class Link(Term):
    """A request that may be linked to. Its code is its reference."""

    request: Summary

    @classmethod
    def to(cls, request: Summary) -> "Link":
        label = _SHOWN.format(inputs=request.line(MASK), id=request.id)
        return cls(Literal(request.id), request.id, label, (request.id, *label.variants.values()), request)

    def __hash__(self) -> int:
        return hash(self.code)


def links_of(workflow: Workflow) -> dict[str, LinkSpec]:
    return {name: spec for name, spec in workflow.inputs.items() if isinstance(spec, LinkSpec)}
