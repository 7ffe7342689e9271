"""What Errand itself says to people, in both languages."""

from config.fields import Text
from engine.contracts.conclusion import Conclusion

REFERENCE = Text(en="Ref {id}", zh="单号 {id}")
REQUEST = Text(en="Request", zh="请求")

# Buttons
CONFIRM = Text(en="Confirm", zh="确认")
EDIT = Text(en="Edit", zh="修改")
CANCEL = Text(en="Cancel", zh="取消")
APPROVE = Text(en="Approve", zh="同意")
REJECT = Text(en="Reject", zh="驳回")
RETRY = Text(en="Try again", zh="重试")
WENT_THROUGH = Text(en="It went through", zh="已生效")
DID_NOT_HAPPEN = Text(en="It did not: run it", zh="未生效，重做")
MOVE = Text(en="Use the corrected tool", zh="改用修正后的工具")
DID_NOT_HAPPEN_MOVE = Text(en="It did not: use the correction", zh="未生效，改用新工具")
ABORT = Text(en="Stop the request", zh="终止")
UNDONE_BY_HAND = Text(en="I undid it by hand", zh="已手动撤销")
LEAVE_IT = Text(en="Leave it as it is", zh="保持现状")
FIND = Text(en="Find: {document}", zh="查找{document}")
NONE_OF_THESE = Text(en="None of these", zh="都不是")

REASSIGN = Text(en="Reassign…", zh="改派…")
SUPPLY = Text(en="Supply the result…", zh="填写结果…")
SKIP = Text(en="Skip this step", zh="跳过")
RESUBMIT = Text(en="Submit as it is", zh="按原样重新提交")
APPROVAL_ACTIONS = {
    "approve": APPROVE,
    "reject": REJECT,
    "reject_why": Text(en="Reject, and say why…", zh="驳回并说明…"),
    "send_back": Text(en="Send back…", zh="退回修改…"),
    "transfer": Text(en="Transfer…", zh="转交…"),
    "add_signer": Text(en="Add a signer…", zh="加签…"),
}
STATUS_ACTIONS = {
    "nudge": Text(en="Nudge", zh="催办"),
    "amend": Text(en="Amend", zh="修改"),
    "withdraw": Text(en="Withdraw", zh="撤回"),
}
# For each button that needs words: what they are, and how they are asked for.
PROMPTS = {
    "reject_why": ("reason", Text(en="Why do you reject it?", zh="请回复驳回的原因。")),
    "send_back": ("reason", Text(en="What should they change?", zh="请回复需要修改的内容。")),
    "transfer": ("person", Text(en="Who should decide instead? Type their name.", zh="转交给谁？请回复姓名。")),
    "add_signer": ("person", Text(en="Who else must approve? Type their name.", zh="还需要谁审批？请回复姓名。")),
    "reassign": ("person", Text(en="Who should decide it? Type their name.", zh="改派给谁？请回复姓名。")),
    "supply": (
        "result",
        Text(
            en="Type the step's result as JSON, as its tool would give it.",
            zh="请按该工具的返回格式，以 JSON 回复这一步的结果。",
        ),
    ),
    "other_cause": ("text", Text(en="Which cause was it? Type its name.", zh="是什么原因？请回复原因的名称。")),
    "other_symptom": ("text", Text(en="Which symptom is it? Type its name.", zh="属于哪种现象？请回复现象的名称。")),
    "approve_some": (
        "selection",
        Text(en="Which? Type their numbers, such as 1, 3-5.", zh="同意哪几项？请回复序号，如 1, 3-5。"),
    ),
    "reject_some": (
        "selection",
        Text(en="Which? Type their numbers, and then any reason.", zh="驳回哪几项？请回复序号，其后可写原因。"),
    ),
}
TYPE_ANSWER = Text(en="Type an answer…", zh="输入回答…")
SEND = Text(en="Send", zh="发送")

# Cards
FILES = Text(en="Files", zh="附件")
QUOTED = Text.same("“{words}”")
REPLY_WITH = Text(en="Reply with {answers}.", zh="请回复 {answers}。")
CONFIRM_TITLE = Text(en="Please confirm: {title}", zh="请确认：{title}")
APPROVAL_TITLE = Text(en="Approval needed: {title}", zh="待审批：{title}")
ESCALATION_TITLE = Text(en="Needs attention: {title}", zh="需要处理：{title}")
STEPS = Text(en="Next: {steps}", zh="接下来：{steps}")
FROM = Text(en="From", zh="申请人")
APPROVED_SO_FAR = Text(en="Approved by", zh="已同意")
WHY = Text(en="Why you are asked: {because}", zh="审批依据：{because}")
WARNING = Text(en="⚠ {warning}", zh="⚠ {warning}")
DUPLICATE = Text(en="This looks like a duplicate of request {id}.", zh="可能与单号 {id} 的请求重复。")
OPTIONS = Text(en="Choose, or type your answer: {options}", zh="请选择，或直接输入：{options}")
TYPE_IT = Text(en="Type your answer, or “cancel”.", zh="请直接回复，或回复“取消”。")
WHAT_TO_CHANGE = Text(
    en="What should change? Type the new value, or a label and a value, such as “{label}: …”.",
    zh="要修改什么？请直接输入新的内容，也可以写成“{label}：…”。",
)
TASK_FAILED = Text(en="“{step}” failed: {cause}.", zh="“{step}”失败：{cause}。")
CHECK_FIRST = Text(
    en="It is not known whether “{step}” took effect. Look for the key {key} in that system before you answer.",
    zh="无法确定“{step}”是否已生效。请先在对方系统中查找幂等键 {key}，再作选择。",
)
NO_DOCUMENT = Text(en="Not attached: {document}.", zh="缺少{document}。")
WHICH_DOCUMENT = Text(en="{document}: which of these is it?", zh="哪一份是{document}？")
NO_DOCUMENT_FOUND = Text(
    en="{document}: I found none. You can send it here, or go on without it.",
    zh="没有找到{document}。你可以直接发给我，也可以不附带继续提交。",
)
SEARCH_FAILED = Text(
    en="{document}: the search failed. You can try again, send it here, or go on without it.",
    zh="查找{document}时出错。你可以重试、直接发给我，或不附带继续提交。",
)
EDIT_LINES = Text(
    en="To change a receipt, type “line 2: 45” or “remove line 2”.",
    zh="如需修改票据，请回复“第2张改成45”或“删除第2张”。",
)
INVOICE_TAKEN = Text(en="Invoice {number} has already been claimed.", zh="发票 {number} 已经报销过了。")
ONLY_ACCEPTED = Text(
    en="“{step}” was accepted, and its tool has no `pending` setting to learn when it is finished.",
    zh="“{step}”已被对方系统受理，但该工具没有 `pending` 配置，无法得知是否完成。",
)
NEVER_FINISHED = Text(
    en="“{step}” was accepted, and its system has not said in time that it is finished.",
    zh="“{step}”已被对方系统受理，但在期限内一直没有完成的消息。",
)
POLLS_FAIL = Text(
    en="“{step}” was accepted, and asking whether it is finished keeps failing: {error}",
    zh="“{step}”已被受理，但查询是否完成时一直出错：{error}",
)
NO_APPROVER = Text(en="Nobody can decide “{step}”.", zh="“{step}”找不到可以审批的人。")
CARD_UNDELIVERED = Text(en="The card for {names} could not be delivered.", zh="发给{names}的卡片未能送达。")
NOBODY_TO_MEND = Text(en="{trouble} Nobody could be reached to deal with it.", zh="{trouble}也联系不到可以处理的人。")

REJECTED_SO_FAR = Text(en="Rejected by", zh="已驳回")
FOR_WHOM = Text(en="{name} (for {whom})", zh="{name}（代 {whom}）")
STANDING_IN = Text(en="You decide for {name}.", zh="你代 {name} 审批。")
STILL_NEEDED = Text(en="{count} more approvals are needed for this step.", zh="这一步还需要 {count} 人同意。")
HIGH_RISK = Text(en="⚠ High risk.", zh="⚠ 高风险操作。")
COPY_TITLE = Text(en="For your information: {title}", zh="抄送：{title}")
LINK = Text(en="To decide in a browser: {link} Do not forward it.", zh="也可以在浏览器中审批（请勿转发）：{link}")
TRACE = Text(en="Trace {id}", zh="追踪号 {id}")
CORRECTED = Text(
    en="“{tool}” has been changed since this request was planned. “Try again” runs the old version. The corrected one "
    "is used for every request that is stuck on it, and one that might send something else is approved again.",
    zh="“{tool}”在这条申请规划之后已被修改。“重试”仍运行旧版本；改用修正后的工具会应用于所有因它受阻的申请，"
    "提交内容可能变化的申请需要重新审批。",
)
SENT_DIFFERENTLY = Text(
    en="“{step}” failed and was corrected. It may now send something else: {difference}",
    zh="“{step}”失败后已被修正，现在提交的内容可能与审批时不同：{difference}",
)
HOW_TO_UNSTICK = Text(
    en="Name someone to decide it, or mend the people file and it goes on by itself.",
    zh="请改派给其他人；或修正人员名录，审批会自动继续。",
)
SUPPLIED_BY = Text(en="The result of “{step}” was typed in by {name}.", zh="“{step}”的结果由 {name} 手工填写。")
ALSO_NEEDED = Text(
    en="I also need: {labels}. You can give it all in one message.", zh="还需要：{labels}。可以在一条消息里一起回复。"
)

# Outcomes of cards
TRANSFERRED = Text(en="Transferred to {name}", zh="已转交给 {name}")
SENT_BACK_BY = Text(en="Sent back by {name}", zh="{name}已退回")
BEING_AMENDED = Text(en="The requester is changing it", zh="申请人正在修改")
WITHDRAWN = Text(en="Withdrawn", zh="已撤回")
DEALT_WITH = Text(en="Dealt with", zh="已处理")
CONFIRMED = Text(en="Confirmed", zh="已确认")
CANCELLED = Text(en="Cancelled", zh="已取消")
REPLACED = Text(en="Being changed", zh="已转为修改")
ANSWERED = Text(en="Answered", zh="已回答")
CHOSEN = Text(en="Chosen: {choice}", zh="已选择：{choice}")
APPROVED_BY = Text(en="Approved by {name}", zh="{name}已同意")
REJECTED_BY = Text(en="Rejected by {name}", zh="{name}已驳回")
HANDLED_BY = Text(en="{name}: {action}", zh="{name}：{action}")
EXPIRED = Text(en="Expired", zh="已过期")
NOT_DELIVERED = Text(en="Could not be delivered", zh="未能送达")
RULES_CHANGED = Text(en="The rules have changed: please confirm the new card", zh="规则已变更，请在新卡片上确认")
REASSIGNED = Text(en="Reassigned: the approvers have changed", zh="审批人已变更，已重新分派")
REQUESTER_LEFT = Text(en="Withdrawn: the requester has left", zh="申请人已离职，已撤回")
STILL_OPEN = Text(en="Nothing was decided, and the request's card is still open", zh="未作决定，原卡片仍待处理")
NEW_WARNING = Text(en="There is a new warning: please decide on the new card", zh="出现新的提示，请在新卡片上审批")
TOOL_CHANGED = Text(en="The tool has been changed: see the new card", zh="工具已被修改，请看新卡片")
NOT_NEEDED = Text(en="No longer needed", zh="已无需处理")

# Replies
DECIDE_SINGLY = Text(en="Request {id} must be decided on its own card.", zh="单号 {id} 需要在它自己的卡片上单独审批。")
NOT_BY_LINK = Text(
    en="This cannot be decided by a link. Please use its card.", zh="这项审批不能通过链接处理，请使用卡片。"
)
NOT_ON_OWN_REQUEST = Text(en="You cannot do that for your own request.", zh="不能对自己的申请执行这个操作。")
NOT_TO_REQUESTER = Text(en="The requester cannot decide their own request.", zh="申请人不能审批自己的申请。")
NOT_TO_YOURSELF = Text(en="Please name someone other than yourself.", zh="请指定你本人以外的同事。")
HAS_HAD_A_SAY = Text(en="{name} has decided already, and cannot count twice.", zh="{name} 已经审批过，不能重复计数。")
ALREADY_ASKED = Text(en="{name} is being asked already.", zh="{name} 已经是这一步的审批人。")
TOO_MANY_MOVES = Text(
    en="This has been passed on too often. Please decide it.", zh="转交和加签的次数太多，请直接审批。"
)
SIGNER_ADDED = Text(en="{name} must approve too. Your own card is still open.", zh="已加签 {name}。你的卡片仍需处理。")
WHICH_PERSON = Text(en="Do you mean {names}? Type the id in brackets.", zh="是 {names}？请回复括号里的 id。")
NOBODY_CALLED = Text(en="I found nobody of that name. {question}", zh="没有找到这位同事。{question}")
NAME_ALONE = Text(en="Type only the name, or “cancel”. {question}", zh="请只回复姓名，或回复“取消”。{question}")
NEVER_RAN = Text(
    en="The request ended before “{step}” was due. Do it by hand.", zh="该请求在“{step}”到期前已结束，请手动处理。"
)
NOT_JSON = Text(en="That is not a JSON object or list. {question}", zh="这不是 JSON 对象或数组。{question}")
WHICH_CARD = Text(
    en="Several cards are waiting for you, so I did nothing. Press a button, or reply with one of these:",
    zh="你有多张卡片待处理，因此未执行任何操作。请点击卡片上的按钮，或回复下面其中一条：",
)
CARD_TO_NAME = Text(en="• “{words} {code}”: {line}", zh="• “{words} {code}”：{line}")
PROMPT_DROPPED = Text(en="All right. The card is still open.", zh="好的，卡片仍待处理。")
ALREADY_SUBMITTED = Text(
    en="Request {id} is already submitted. To change it, say “amend {id}”, or “withdraw {id}”.",
    zh="单号 {id} 已提交。如需更改，请回复“修改申请 {id}”或“撤回 {id}”。",
)
TOO_LATE_TO_CHANGE = Text(
    en="Part of it has been carried out, so it cannot be changed. It can be withdrawn and asked for again.",
    zh="该申请已部分执行，无法修改，可以撤回后重新发起。",
)
TOO_LATE_TO_WITHDRAW = Text(
    en="It is being carried out, and can no longer be withdrawn.", zh="该申请正在执行，已无法撤回。"
)
NUDGED = Text(en="I have reminded {names}.", zh="已提醒 {names}。")
NUDGED_ALREADY = Text(en="You can nudge once in {hours} hours.", zh="每 {hours} 小时只能催办一次。")
NUDGE_FROM = Text(en="{name} is waiting for you on this: {title}", zh="{name} 催你处理：{title}")
OVERDUE = Text(en="{title} is overdue, and still waits for {names}.", zh="{title}已超时，仍在等待 {names} 审批。")
APPROVALS_VOID = Text(en="Any approvals so far are void.", zh="此前的审批已作废。")
WAS_SENT_BACK = Text(en="{name} sent it back.", zh="{name} 退回了该申请。")
OWN_REQUEST = Text(en="You cannot approve or reject your own request.", zh="不能审批自己的申请。")
NOT_YOURS = Text(en="This is not yours to decide. Nothing has changed.", zh="这张卡片不由你决定，你的操作没有生效。")
ALREADY_CLOSED = Text(en="This card is already closed: {outcome}.", zh="这张卡片已处理：{outcome}。")
UNKNOWN_CARD = Text(en="That card, or that answer to it, is not valid.", zh="这张卡片或这个回答已失效。")
TOO_LATE = Text(en="Request {id} is already submitted, and cannot be changed.", zh="单号 {id} 已提交，无法修改或取消。")
EMPTY = Text(en="Tell me in a sentence what you need.", zh="请用一句话告诉我你要办什么。")
TOO_LONG = Text(
    en="That message is too long for me. Please say it in under {limit:,} characters.",
    zh="这条消息太长了，请控制在 {limit} 字以内。",
)
UNREADABLE = Text(
    en="I can read text, pictures and files. Please type it.", zh="我只能读取文字、图片和文件，请打字告诉我。"
)
TOO_MANY = Text(
    en="That is more than {limit} messages in a minute, so I am not reading these. Please send them again shortly.",
    zh="一分钟内的消息超过了 {limit} 条，多出的我不会处理，请稍后重发。",
)
IN_PRIVATE = Text(
    en="I will go on with you in private. If nothing arrives, send me a direct message.",
    zh="我会私聊你继续办理。如果没有收到，请先给我发一条私信。",
)
FILE_KEPT = Text(
    en="Got the file. Tell me what it is for within {minutes} minutes.",
    zh="文件已收到。请在 {minutes} 分钟内告诉我要办什么事。",
)
OR_ADD_TO = Text(en="To add it to request {id} instead, reply {id}.", zh="如果是补充给单号 {id} 的，请回复 {id}。")
FILE_MISSING = Text(en="The file “{file}” may not have reached {name}.", zh="附件“{file}”可能没有送达 {name}。")
FILE_LOST = Text(en="I could not download “{name}”. Please send it again.", zh="“{name}”下载失败，请重新发送。")
FILE_TOO_LARGE = Text(
    en="“{name}” is over {limit} MB, so it is not attached.", zh="“{name}”超过 {limit} MB，未能添加。"
)
TOO_MANY_FILES = Text(
    en="A request takes {limit} files. The rest are not attached.", zh="每个请求最多 {limit} 个附件，多出的未添加。"
)
ATTACHED = Text(en="Attached to your request: {names}", zh="已添加附件：{names}")
ADDED_BY = Text(en="{name} has added to this request: {names}", zh="{name} 补充了附件：{names}")
NOT_UNDERSTOOD = Text(
    en="I did not find a job in that. Here is what I can do:", zh="我没有看出要办什么事。我可以办理："
)
NO_WORKFLOWS = Text(en="No jobs have been set up for you yet.", zh="目前还没有你可以办理的事项。")
OFFER = Text(en="• {title}, such as “{example}”", zh="• {title}，例如“{example}”")
CARD_WAITING = Text(en="Request {id} is still waiting for you on its card.", zh="单号 {id} 的卡片还在等你点击。")
TICKET_SYSTEM = Text(en="the ticket system", zh="工单系统")
ADMINISTRATOR = Text(en="your administrator", zh="管理员")
STRANGER = Text(
    en="I don't know this account ({account}). If it should have access, please ask {whom}.",
    zh="我不认识这个账号（{account}）。如需使用，请联系 {whom}。",
)
UNKNOWN_SENDER = Text(
    en="I refused the {channel} account {account}. If it is a colleague's, add it to people.csv.",
    zh="我拒绝了 {channel} 账号 {account}。如果这是同事的账号，请把它加入 people.csv。",
)
NOT_A_MEMBER = Text(
    en="I refused the {channel} account {account}: it is in people.csv, but is a guest, an outsider or deactivated.",
    zh="我拒绝了 {channel} 账号 {account}：它在 people.csv 中，但属于访客、外部人员或已停用。",
)
REQUEST_UNREADABLE = Text(
    en="I cannot read request {id} any more, so it is on hold. The operators have been told.",
    zh="单号 {id} 的记录无法读取，该请求已暂停，已通知管理员。",
)
INTERNAL_FAULT = Text(
    en="Something went wrong on my side with what you just did. Please tell your administrator.",
    zh="处理你刚才的操作时出了问题，请联系管理员。",
)

# Progress
WAITING_FOR = Text(en="{title}: waiting for {names} to approve.", zh="{title}：已提交，等待 {names} 审批。")
HELD_UP = Text(
    en="{title} is held up. {trouble} I have asked {names} to look.", zh="{title}暂时受阻。{trouble}已请 {names} 处理。"
)
GOES_ON_BY_ITSELF = Text(en="It goes on by itself once that is mended.", zh="故障排除后会自动继续。")
KEEPS_TRYING = Text(
    en="Errand keeps trying. Other requests that meet this fault wait behind this one, and go on with it.",
    zh="Errand 会持续重试。遇到同一故障的其他请求会排在其后，并随之继续。",
)
WAITING_BEHIND = Text(en="Requests waiting behind it: {count}.", zh="另有 {count} 个请求在等待。")
CONFIDENCE = Text(en="Cause: {cause} ({percent}% sure).", zh="原因：{cause}（把握 {percent}%）。")
RECOVERED = Text(en="It works again, and the requests go on", zh="已恢复，相关请求继续进行")
BEING_TRIED = Text(en="It is being tried again just now. Click again in a moment.", zh="正在重试，请稍后再操作。")
PAUSED = Text(
    en="{title}: an operator has paused this step. It goes on by itself afterwards.",
    zh="{title}：管理员已暂停此步骤，恢复后会自动继续。",
)
BLOCKED = Text(en="{title}: held up by a fault that is being looked at.", zh="{title}：因故障暂时受阻，正在处理。")
TURNED_DOWN = Text(
    en="It was approved, and then turned down. {trouble}", zh="该申请已获批准，但被对方系统拒绝。{trouble}"
)
SYSTEM_SAYS = Text(en="The system says: “{words}”", zh="对方系统的答复：“{words}”")
BACK_WITH_REQUESTER = Text(en="The requester is asked to correct it.", zh="已请申请人修改。")
PLEASE_MEND = Text(en="{trouble} Please check the details.", zh="{trouble}请核对。")
OR = Text(en=" or ", zh=" 或 ")

WITH_OWNER = Text(en="{title}: held up, and with {names}.", zh="{title}：暂时受阻，等待 {names} 处理。")
WITH_YOU = Text(en="{title}: waiting for your answer.", zh="{title}：等待你的回复。")
SUBMITTED = Text(
    en="{title}: “{step}” is submitted, and not finished yet. I will tell you when it is.",
    zh="{title}：“{step}”已提交，尚未完成。完成后我会通知你。",
)
UNDER_WAY = Text(en="{title}: under way.", zh="{title}：处理中。")
STEP = Text.same("{mark} {step}")
STEP_BY = Text(en="{mark} {step} ({name})", zh="{mark} {step}（{name}）")
AWAITS_CONTACT = Text(
    en="The card for {names} cannot be sent until they have written to me once. Please ask them to say hello.",
    zh="{names} 还没有给我发过消息，卡片暂时无法送达。请让对方先给我发一条消息。",
)

SCHEDULED = Text(en="{title}: “{step}” follows after {wait}.", zh="{title}：{wait}后执行“{step}”。")
STATUS_HINT = Text(
    en="You can say “nudge {id}”, “amend {id}” or “withdraw {id}”.",
    zh="可以回复“催办 {id}”“修改申请 {id}”或“撤回 {id}”。",
)

# Digests
DIGEST_TITLE = Text(en="Waiting on you: {count}", zh="待你处理：{count} 项")
ON_THEIR_OWN_CARDS = Text(en="To be decided on their own cards:", zh="以下需要在各自的卡片上单独处理：")
APPROVE_ALL = Text(en="Approve all {count}", zh="同意全部 {count} 项")
APPROVE_SOME = Text(en="Approve some…", zh="同意部分…")
REJECT_SOME = Text(en="Reject some…", zh="驳回部分…")
DIGEST_WORDS = {"approve": APPROVE, "reject": REJECT}
DIGEST_HINT = Text(
    en="Reply with “Approve {code}” for all, or with numbers: “Approve {code} 1, 3” or “Reject {code} 2”.",
    zh="回复“同意 {code}”同意全部，或加上序号：“同意 {code} 1, 3”“驳回 {code} 2”。",
)
APPROVING = Text(en="Approving {count}.", zh="正在同意 {count} 项。")
REJECTING = Text(en="Rejecting {count}.", zh="正在驳回 {count} 项。")
LEFT_OUT = Text(
    en="{count} had been decided or changed since the list was made.", zh="另有 {count} 项在此之前已处理或已变更。"
)

# Self-service
HELP = Text(en="Tell me in a sentence what you need. I can do:", zh="用一句话告诉我要办什么。我可以办理：")
COMMANDS = [
    Text(en="• “my requests”, “waiting on me” or “status”", zh="• “我的申请”“待我审批”或“进度”"),
    Text(
        en="• “nudge”, “amend” or “withdraw”, with a request's reference", zh="• “催办”“修改申请”或“撤回”，可加上单号"
    ),
    Text(en="• “same as last time”", zh="• “按老规矩办”"),
    Text(en="• “delegate my approvals to … until Friday”", zh="• “下周审批委托给……”"),
]
NOTHING_WAITS = Text(en="Nothing is waiting on you.", zh="没有待你处理的事项。")
NO_REQUESTS = Text(en="You have made no requests yet.", zh="你还没有申请。")
NO_SUCH_REQUEST = Text(en="You have no request with that reference.", zh="没有找到你的这个单号。")
NAME_ONE = Text(
    en="You have several under way. Name one, as in “{words} {id}”.",
    zh="你有多个进行中的申请，请加上单号，如“{words} {id}”。",
)
NOT_DELEGATING = Text(en="You have not delegated your approvals.", zh="你目前没有委托。")
DELEGATION_ENDED = Text(en="Your approvals are yours alone again.", zh="已取消委托。")

# The home page
WAITING_ON_ME = Text(en="Waiting on me", zh="待我处理")
MY_REQUESTS = Text(en="My requests", zh="我的申请")
NOTHING_HERE = Text(en="Nothing here.", zh="暂无。")
AND_MORE = Text(en="And {count} more, shown as you deal with these.", zh="还有 {count} 项，处理完上面的会依次显示。")

# Conclusions
CONCLUSIONS: dict[Conclusion, Text] = {
    "done": Text(en="{title}: done", zh="{title}：已完成"),
    "partly_done": Text(en="{title}: partly done", zh="{title}：部分完成"),
    "rejected": Text(en="{title}: rejected", zh="{title}：未通过"),
    "expired": Text(en="{title}: expired", zh="{title}：已过期"),
    "withdrawn": Text(en="{title}: withdrawn", zh="{title}：已撤回"),
    "failed": Text(en="{title}: failed", zh="{title}：未能完成"),
}
YOU_CANCELLED = Text(en="You cancelled it. Nothing was done.", zh="你已取消，未执行任何操作。")
LAPSED = Text(en="I did not hear back from you, so nothing was done.", zh="一直没有收到你的回复，未执行任何操作。")
TOO_MANY_TURNS = Text(en="I could not work this one out. Please start again.", zh="这个请求我没能弄清楚，请重新发起。")
NO_DECISION = Text(
    en="{names} did not decide in time. This is not a rejection: you can ask again.",
    zh="{names} 未在期限内处理。这不是驳回，你可以重新申请。",
)
NOT_MENDED = Text(en="{trouble} Nobody dealt with it in time.", zh="{trouble}在期限内无人处理。")
WAS_REJECTED = Text(en="{name} rejected it.", zh="{name} 驳回了该申请。")
WITH_REASON = Text(en="{sentence} Reason: {reason}", zh="{sentence}原因：{reason}")
STOPPED_BY = Text(en="{trouble} {name} stopped the request.", zh="{trouble}{name} 终止了该请求。")
UNAUTHORISED_WRITE = Text(en="“{step}” lacks an approval, so it was not done.", zh="“{step}”缺少审批，未予执行。")
BROKE = Text(
    en="Errand itself hit a fault. Please give your administrator the reference below.",
    zh="Errand 自身出现故障，请把下面的单号告诉管理员。",
)
ALREADY_DONE = Text(en="Already done: {step}.", zh="已执行：{step}。")
UNDONE = Text(en="Undone: {step}.", zh="已撤销：{step}。")
NOT_UNDONE = Text(en="Done, and could not be undone: {step}.", zh="已执行，且未能撤销：{step}。")
STALE = Text(
    en="“{step}” is not working, so this is its answer from {age} ago.", zh="“{step}”暂时不可用，以上是 {age}前的结果。"
)
MORE_ROWS = Text(en="And {count:,} more.", zh="另有 {count} 条。")
YOU_WITHDREW = Text(en="You withdrew it.", zh="你已撤回该申请。")
YOU_STOPPED = Text(en="You stopped it.", zh="你已终止该请求。")
NO_CHOICE = Text(en="I did not hear back from you, so it went no further.", zh="一直没有收到你的回复，该请求已停止。")
NOT_KNOWN = Text(en="It is not known whether “{step}” took effect.", zh="无法确定“{step}”是否已生效。")
SIMULATED = Text(
    en="“{step}” was only simulated. A dry run writes only with a tool marked `sandbox: true`, and only to the "
    "workspace's own address, never to one from the environment.",
    zh="“{step}”只是模拟执行。演练只会通过标记了 `sandbox: true` 的工具写入工作区自己的地址，"
    "不会写入来自环境变量的地址。",
)
WORDING_FAULT = Text(en="The workflow's closing message has a fault: {fault}", zh="流程的完成提示有误：{fault}")

CANCELLED_BY = Text(en="{name} cancelled it.", zh="{name} 已取消该申请。")
REASSIGNED_BY = Text(en="{name} has reassigned this to {other}", zh="{name} 已改派给 {other}")
CARD_GONE = Text(en="That card has been dealt with in the meantime.", zh="这张卡片已被处理。")
NO_SUCH_COLLEAGUE = Text(en="Nobody in the directory has that id.", zh="通讯录中没有这个 ID。")
STARTED_AGAIN = Text(en="This is a second try of {id}, which failed.", zh="这是对失败申请 {id} 的重试。")
PERHAPS_DONE_SINCE = Text(
    en="The state was restored from a backup, and “{step}” may have been done since.",
    zh="数据已从备份恢复，“{step}”在此期间可能已经执行。",
)
IN_EITHER_SYSTEM = Text(en="Look in either of {tools}.", zh="请在 {tools} 中分别核对。")
FAILS_ITS_CHECK = Text(en="That may be why a check now says: {refusal}", zh="这可能是复核未通过的原因：{refusal}")
MAY_HAVE = {
    "ended": Text(
        en="In the lost time this request was withdrawn, rejected or given up. Stop it, unless that was a mistake.",
        zh="在丢失的这段时间里，该申请已被撤回、驳回或终止。如非误操作，请终止它。",
    ),
    "been_stopped": Text(
        en="It may also have been rejected or cancelled then, so ask its owner whether it is still wanted.",
        zh="该申请在此期间也可能已被驳回或取消，请向其负责人确认是否仍要办理。",
    ),
    "been_retried": Text(
        en="It had met trouble, so look also for a second try, which has another reference.",
        zh="该申请曾遇到故障，请一并核对是否已用其他单号重试。",
    ),
    "changed": Text(
        en="Its details may have been others then, so compare them too.",
        zh="当时的申请内容可能与现在不同，请一并核对。",
    ),
}
STILL_WANTED = Text(
    en="Something has changed since you confirmed this. Do you still want it?",
    zh="你确认之后情况有变化，是否仍要办理？",
)
LOST_IN_A_RESTORE = Text(
    en="This request has ended without “{step}”, which may have been done in the time that a restore has lost.",
    zh="该申请已结束且未执行“{step}”，但在备份恢复所丢失的时间里，这一步可能已经执行过。",
)
