"""The cards on which the reflector learns: what a cause was, what a code means, and whether to add a cause."""

from datetime import datetime
from typing import Literal

from config.fields import COMMA, Text
from config.people import Person
from engine.approvals import notices
from engine.contracts.card import Card
from engine.contracts.delivery import Message
from engine.contracts.diagnosis import UNKNOWN, Diagnosis
from engine.contracts.inquiry import CodeCount, Inquiry, NewCause
from engine.i18n import wording
from engine.run.state.question import Notice
from ontology.causal_graph import CausalGraph

ANSWER = "is:"
OTHER_CAUSE, OTHER_SYMPTOM, ADD, DISMISS = "other_cause", "other_symptom", "add_cause", "dismiss"
_USUAL_SYMPTOMS = {
    "timeout": Text(en="A timeout", zh="超时"),
    "too_many_requests": Text(en="A rate limit", zh="限流"),
    "unauthorized": Text(en="Credentials", zh="凭证问题"),
    "rejected": Text(en="Bad data", zh="数据有误"),
}
_WHICH_CAUSE = Text(en="What was the cause?", zh="这次故障的原因是什么？")
_CAUSE_BODY = Text(
    en="A call to {tool} failed. Your answer improves later diagnoses.",
    zh="{tool} 的调用失败了。你的回答会改进以后的诊断。",
)
_OPTION = Text.same("{number}. {label}")
_YES = Text(en="Yes, it was 1", zh="是的，是 1")
_IT_WAS = Text(en="It was {number}", zh="是 {number}")
_SOMETHING_ELSE = Text(en="Something else…", zh="其他…")
_NOT_SURE = Text(en="Not sure", zh="不确定")
_DRIFT_TITLES = {
    "new": Text(en="A new error code from {tool}", zh="{tool} 出现新的错误码"),
    "moved": Text(en="An error code of {tool} has drifted", zh="{tool} 的错误码占比发生变化"),
}
_DRIFT_BODY = Text(
    en="The code {code} ended {times} of {calls} calls in the last 7 days, and {times_before} of {calls_before} in the "
    "7 before. What does it mean?",
    zh="最近 7 天的 {calls} 次调用中有 {times} 次返回 {code}，"
    "此前 7 天的 {calls_before} 次中有 {times_before} 次。它表示什么？",
)
_READ_AS = Text(en="It is now read as: {symptom}.", zh="目前按“{symptom}”处理。")
_LEAVE_IT = Text(en="Leave it", zh="保持不变")
_ADD_TITLE = Text(en="Add this cause?", zh="要添加这个故障原因吗？")
_ADD = Text(en="Add it", zh="添加")
_FOR_TOOLS = Text(en="Only for: {tools}", zh="仅适用于：{tools}")
_WITH_CODES = Text(en="Only with the code: {codes}", zh="仅当错误码为：{codes}")
_KINDS = {
    (True, "tool"): Text(en="It passes by itself, so calls are retried.", zh="会自行恢复，因此会重试。"),
    (False, "tool"): Text(en="It needs mending, so the tool's owner is asked.", zh="需要处理，因此会通知工具负责人。"),
}
_IN_THE_DATA = Text(en="It is in the request, so the requester is asked.", zh="问题在申请内容中，因此会请申请人修改。")
NOTED = Text(en="{name}: {answer}", zh="{name}：{answer}")
NOT_ONE_OF = Text(en="I do not know that one. Type one of: {names}.", zh="没有这一项。请回复以下之一：{names}。")
OR_DESCRIBE = Text(en="An operator can add one with “new cause: …”.", zh="运维人员可以发送“新故障：…”来添加。")
HOW_TO_DESCRIBE = Text(
    en="Say in one sentence what happens and how it shows, such as “when the VPN drops, erp times out” or "
    "“during the nightly backup, erp answers 503”.",
    zh="请用一句话说明原因和现象，例如“VPN 断开时，erp 超时”或“月末结账期间，erp 返回 503”。",
)
OPERATORS_ONLY = Text(en="Only an operator can add a cause.", zh="只有运维人员可以添加故障原因。")
NOT_IN_A_REHEARSAL = Text(en="This is a rehearsal, so no file was changed.", zh="当前为演练，未修改任何文件。")


def about_cause(inquiry_id: str, now: datetime, person: Person, tool: str, diagnosis: Diagnosis) -> Inquiry:
    numbered = list(enumerate(diagnosis.suspects, 1))
    actions = {
        ANSWER + one.cause: _YES if at == 1 and diagnosis.root_cause != UNKNOWN else _IT_WAS.format(number=at)
        for at, one in numbered
    }
    return Inquiry(
        id=inquiry_id,
        kind="cause",
        at=now,
        people=[person.id],
        title=_WHICH_CAUSE,
        body=_CAUSE_BODY.format(tool=tool),
        notes=[_OPTION.format(number=at, label=one.label) for at, one in numbered],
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
        *(Text.same("→ {label}").format(label=one.label) for one in targets),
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
