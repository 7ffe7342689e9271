"""The cards on which the reflector learns: what a cause was, what a code means, and whether to add a cause."""

from datetime import datetime
from typing import Literal

from config.people import Person
from config.text import Text
from engine.approvals import notices
from engine.contracts.card import Card
from engine.contracts.delivery import Message
from engine.contracts.diagnosis import UNKNOWN, Diagnosis
from engine.contracts.inquiry import CodeCount, Inquiry, NewCause
from engine.i18n import _, pgettext, wording
from engine.i18n.punctuation import COMMA
from engine.run.state.question import Notice
from ontology.causal_graph import CausalGraph

ANSWER = "is:"
OTHER_CAUSE, OTHER_SYMPTOM, ADD, DISMISS = "other_cause", "other_symptom", "add_cause", "dismiss"
_USUAL_SYMPTOMS = {
    "timeout": _("A timeout"),
    "too_many_requests": _("A rate limit"),
    "unauthorized": _("Credentials"),
    "rejected": _("Bad data"),
}
_WHICH_CAUSE = _("What was the cause?")
_CAUSE_BODY = _("A call to {tool} failed. Your answer improves later diagnoses.")
_OPTION = Text.same("{number}. {label}")
_YES = _("Yes, it was 1")
_IT_WAS = _("It was {number}")
_SOMETHING_ELSE = _("Something else…")
_NOT_SURE = _("Not sure")
_DRIFT_TITLES = {
    "new": _("A new error code from {tool}"),
    "moved": _("An error code of {tool} has drifted"),
}
_DRIFT_BODY = _(
    "The code {code} ended {times} of {calls} calls in the last 7 days, and {times_before} of {calls_before} in the "
    "7 before. What does it mean?"
)
_READ_AS = _("It is now read as: {symptom}.")
_LEAVE_IT = _("Leave it")
_ADD_TITLE = _("Add this cause?")
_ADD = _("Add it")
_FOR_TOOLS = _("Only for: {tools}")
_WITH_CODES = _("Only with the code: {codes}")
_KINDS = {
    (True, "tool"): _("It passes by itself, so calls are retried."),
    (False, "tool"): _("It needs mending, so the tool's owner is asked."),
}
_IN_THE_DATA = _("It is in the request, so the requester is asked.")
NOTED = pgettext("noted", "{name}: {answer}")
NOT_ONE_OF = _("I do not know that one. Type one of: {names}.")
OR_DESCRIBE = _("An operator can add one with “new cause: …”.")
HOW_TO_DESCRIBE = _(
    "Say in one sentence what happens and how it shows, such as “when the VPN drops, erp times out” or "
    "“during the nightly backup, erp answers 503”."
)
OPERATORS_ONLY = _("Only an operator can add a cause.")
NOT_IN_A_DRY_RUN = _("This is a rehearsal, so no file was changed.")


def about_cause(inquiry_id: str, now: datetime, person: Person, tool: str, diagnosis: Diagnosis) -> Inquiry:
    numbered = list(enumerate(diagnosis.suspects, 1))
    actions = {
        ANSWER + suspect.cause: _YES if at == 1 and diagnosis.root_cause != UNKNOWN else _IT_WAS.format(number=at)
        for at, suspect in numbered
    }
    return Inquiry(
        id=inquiry_id,
        kind="cause",
        at=now,
        people=[person.id],
        title=_WHICH_CAUSE,
        body=_CAUSE_BODY.format(tool=tool),
        notes=[_OPTION.format(number=at, label=suspect.label) for at, suspect in numbered],
        actions=actions | {OTHER_CAUSE: _SOMETHING_ELSE, DISMISS: _NOT_SURE},
        tool=tool,
        symptom=diagnosis.symptom,
        signs=diagnosis.signs,
    )


def about_code(
    inquiry_id: str,
    now: datetime,
    people: list[Person],
    why: Literal["new", "moved"],
    count: CodeCount,
    graph: CausalGraph,
) -> Inquiry:
    symptom = graph.symptom_of(count.tool, [count.code])
    actions = {ANSWER + name: label for name, label in _USUAL_SYMPTOMS.items()} | {OTHER_SYMPTOM: _SOMETHING_ELSE}
    return Inquiry(
        id=inquiry_id,
        kind="code",
        at=now,
        people=[person.id for person in people],
        title=_DRIFT_TITLES[why].format(tool=count.tool),
        body=_DRIFT_BODY.format(**count.model_dump()),
        notes=[_READ_AS.format(symptom=symptom.label)] if symptom else [],
        actions=actions | {DISMISS: _LEAVE_IT} if why == "new" else {DISMISS: _LEAVE_IT} | actions,
        tool=count.tool,
        code=count.code,
    )


def about_proposal(inquiry_id: str, now: datetime, person: Person, new: NewCause, graph: CausalGraph) -> Inquiry:
    return Inquiry(
        id=inquiry_id,
        kind="proposal",
        at=now,
        people=[person.id],
        title=_ADD_TITLE,
        body=new.label,
        notes=described(new, graph),
        actions={ADD: _ADD, DISMISS: wording.CANCEL},
        proposal=new,
    )


def described(new: NewCause, graph: CausalGraph) -> list[Text]:
    targets = [*(graph.intermediates[name] for name in new.via), *(graph.symptoms[name] for name in new.symptoms)]
    return [
        *(Text.same("→ {label}").format(label=node.label) for node in targets),
        *([_FOR_TOOLS.format(tools=COMMA.join(map(Text.same, new.tools)))] if new.tools else []),
        *([_WITH_CODES.format(codes=COMMA.join(map(Text.same, new.codes)))] if new.codes else []),
        _KINDS.get((new.transient, new.category), _IN_THE_DATA),
    ]


def message_of(inquiry: Inquiry, person: Person, outcome: Text | None = None) -> Message:
    language, card = person.language, Card(id=inquiry.id, kind="inquiry")
    actions = notices.actions_of(inquiry.actions, language)
    parts = {"actions": actions, "typed_answers": notices.typed_answers(actions, inquiry.id, language)}
    card = card.model_copy(update={"outcome": outcome.of(language)} if outcome else parts)
    notice = Notice(title=inquiry.title, body=inquiry.body, notes=inquiry.notes)
    return notices.render(notice, language).model_copy(update={"card": card})
