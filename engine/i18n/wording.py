"""What Errand itself says to people, in both languages."""

from config.text import Text
from engine.contracts.conclusion import Conclusion
from engine.i18n import _, pgettext

REFERENCE = _("Ref {id}")
REQUEST = _("Request")

# Buttons
CONFIRM = _("Confirm")
EDIT = _("Edit")
CANCEL = _("Cancel")
APPROVE = _("Approve")
REJECT = _("Reject")
RETRY = _("Try again")
WENT_THROUGH = _("It went through")
DID_NOT_HAPPEN = _("It did not: run it")
MOVE = _("Use the corrected tool")
DID_NOT_HAPPEN_MOVE = _("It did not: use the correction")
ABORT = _("Stop the request")
UNDONE_BY_HAND = _("I undid it by hand")
LEAVE_IT = _("Leave it as it is")
FIND = _("Find: {document}")
NONE_OF_THESE = _("None of these")

REASSIGN = _("Reassign…")
SUPPLY = _("Supply the result…")
SKIP = _("Skip this step")
RESUBMIT = _("Submit as it is")
APPROVAL_ACTIONS = {
    "approve": APPROVE,
    "reject": REJECT,
    "reject_why": _("Reject, and say why…"),
    "send_back": _("Send back…"),
    "transfer": _("Transfer…"),
    "add_signer": _("Add a signer…"),
}
STATUS_ACTIONS = {
    "nudge": _("Nudge"),
    "amend": _("Amend"),
    "withdraw": _("Withdraw"),
}
# For each button that needs words: what they are, and how they are asked for.
PROMPTS = {
    "reject_why": ("reason", _("Why do you reject it?")),
    "send_back": ("reason", _("What should they change?")),
    "transfer": ("person", _("Who should decide instead? Type their name.")),
    "add_signer": ("person", _("Who else must approve? Type their name.")),
    "reassign": ("person", _("Who should decide it? Type their name.")),
    "ask": ("question", _("What do you want to ask them?")),
    "comment": ("text", _("What is your comment?")),
    "reply": ("text", _("What is your answer?")),
    "cannot": ("reason", _("Why can it not be done?")),
    "supply": (
        "result",
        _("Type the step's result as JSON, as its tool would give it."),
    ),
    "other_cause": ("text", _("Which cause was it? Type its name.")),
    "other_symptom": ("text", _("Which symptom is it? Type its name.")),
    "approve_some": (
        "selection",
        _("Which? Type their numbers, such as 1, 3-5."),
    ),
    "reject_some": (
        "selection",
        _("Which? Type their numbers, and then any reason."),
    ),
}
TYPE_ANSWER = _("Type an answer…")
SEND = _("Send")

# Cards
FILES = _("Files")
QUOTED = Text.same("“{words}”")
REPLY_WITH = _("Reply with {answers}.")
CONFIRM_TITLE = _("Please confirm: {title}")
APPROVAL_TITLE = _("Approval needed: {title}")
ESCALATION_TITLE = _("Needs attention: {title}")
STEPS = _("Next: {steps}")
FROM = _("From")
APPROVED_SO_FAR = _("Approved by")
WHY = _("Why you are asked: {because}")
WARNING = pgettext("warning", "⚠ {warning}")
DUPLICATE = _("This looks like a duplicate of request {id}.")
OPTIONS = _("Choose, or type your answer: {options}")
TYPE_IT = _("Type your answer, or “cancel”.")
WHAT_TO_CHANGE = _("What should change? Type the new value, or a label and a value, such as “{label}: …”.")
TASK_FAILED = _("“{step}” failed: {cause}.")
CHECK_FIRST = _(
    "It is not known whether “{step}” took effect. Look for the key {key} in that system before you answer."
)
NO_DOCUMENT = _("Not attached: {document}.")
WHICH_DOCUMENT = _("{document}: which of these is it?")
NO_DOCUMENT_FOUND = _("{document}: I found none. You can send it here, or go on without it.")
SEARCH_FAILED = _("{document}: the search failed. You can try again, send it here, or go on without it.")
EDIT_LINES = _("To change a receipt, type “line 2: 45” or “remove line 2”.")
INVOICE_TAKEN = _("Invoice {number} has already been claimed.")
ONLY_ACCEPTED = _("“{step}” was accepted, and its tool has no `pending` setting to learn when it is finished.")
NEVER_FINISHED = _("“{step}” was accepted, and its system has not said in time that it is finished.")
POLLS_FAIL = _("“{step}” was accepted, and asking whether it is finished keeps failing: {error}")
NO_APPROVER = _("Nobody can decide “{step}”.")
NOT_COPIED = _("Someone who should be told of “{step}” was not.")
CARD_UNDELIVERED = _("The card for {names} could not be delivered.")
NOBODY_TO_MEND = _("{trouble} Nobody could be reached to deal with it.")

REJECTED_SO_FAR = _("Rejected by")
FOR_WHOM = _("{name} (for {whom})")
STANDING_IN = _("You decide for {name}.")
STILL_NEEDED = _("{count} more approvals are needed for this step.")
HIGH_RISK = _("⚠ High risk.")
COPY_TITLE = _("For your information: {title}")
LINK = _("To decide in a browser: {link} Do not forward it.")
TRACE = _("Trace {id}")
CORRECTED = _(
    "“{tool}” has been changed since this request was planned. “Try again” runs the old version. The corrected one "
    "is used for every request that is stuck on it, and one that might send something else is approved again."
)
SENT_DIFFERENTLY = _("“{step}” failed and was corrected. It may now send something else: {difference}")
HOW_TO_UNSTICK = _("Name someone to decide it, or mend the people file and it goes on by itself.")
SUPPLIED_BY = _("The result of “{step}” was typed in by {name}.")
ALSO_NEEDED = _("I also need: {labels}. You can give it all in one message.")

# Outcomes of cards
TRANSFERRED = _("Transferred to {name}")
SENT_BACK_BY = _("Sent back by {name}")
BEING_AMENDED = _("The requester is changing it")
WITHDRAWN = _("Withdrawn")
DEALT_WITH = _("Dealt with")
CONFIRMED = _("Confirmed")
CANCELLED = _("Cancelled")
REPLACED = _("Being changed")
ANSWERED = _("Answered")
CHOSEN = _("Chosen: {choice}")
APPROVED_BY = _("Approved by {name}")
REJECTED_BY = _("Rejected by {name}")
HANDLED_BY = pgettext("handled by", "{name}: {action}")
EXPIRED = _("Expired")
NOT_DELIVERED = _("Could not be delivered")
RULES_CHANGED = _("The rules have changed: please confirm the new card")
WHY_PLANNED_AGAIN = {
    "rules_changed": RULES_CHANGED,
    "others_changed": _("Your other requests have changed: please see the new card"),
}
REASSIGNED = _("Reassigned: the approvers have changed")
REQUESTER_LEFT = _("Withdrawn: the requester has left")
STILL_OPEN = _("Nothing was decided, and the request's card is still open")
NEW_WARNING = _("There is a new warning: please decide on the new card")
BEING_APPROVED_AGAIN = _("On hold: the request is being approved again")
TOOL_CHANGED = _("The tool has been changed: see the new card")
NOT_NEEDED = _("No longer needed")

# Replies
DECIDE_SINGLY = _("Request {id} must be decided on its own card.")
NOT_BY_LINK = _("This cannot be decided by a link. Please use its card.")
NOT_ON_OWN_REQUEST = _("You cannot do that for your own request.")
NOT_TO_REQUESTER = _("The requester cannot decide their own request.")
NOT_TO_SUBJECT = _("This request is about {name}, who cannot decide it.")
NOT_TO_YOURSELF = _("Please name someone other than yourself.")
HAS_HAD_A_SAY = _("{name} has decided already, and cannot count twice.")
ALREADY_ASKED = _("{name} is being asked already.")
TOO_MANY_MOVES = _("This has been passed on too often. Please decide it.")
SIGNER_ADDED = _("{name} must approve too. Your own card is still open.")
WHICH_PERSON = _("Do you mean {names}? Type the id in brackets.")
NOBODY_CALLED = _("I found nobody of that name. {question}")
NAME_ALONE = _("Type only the name, or “cancel”. {question}")
NEVER_RAN = _("The request ended before “{step}” was due. Do it by hand.")
NOT_JSON = _("That is not a JSON object or list. {question}")
WHICH_CARD = _("Several cards are waiting for you, so I did nothing. Press a button, or reply with one of these:")
CARD_TO_NAME = pgettext("card to name", "• “{words} {code}”: {line}")
PROMPT_DROPPED = _("All right. The card is still open.")
ALREADY_SUBMITTED = _("Request {id} is already submitted. To change it, say “amend {id}”, or “withdraw {id}”.")
TOO_LATE_TO_CHANGE = _(
    "Part of it has been carried out, so it cannot be changed. It can be withdrawn and asked for again."
)
TOO_LATE_TO_WITHDRAW = _("It is being carried out, and can no longer be withdrawn.")
NUDGED = _("I have reminded {names}.")
NUDGED_ALREADY = _("You can nudge once in {hours} hours.")
NUDGE_FROM = _("{name} is waiting for you on this: {title}")
OVERDUE = _("{title} is overdue, and still waits for {names}.")
APPROVALS_VOID = _("Any approvals so far are void.")
WAS_SENT_BACK = _("{name} sent it back.")
OWN_REQUEST = _("You cannot approve or reject your own request.")
NOT_YOURS = _("This is not yours to decide. Nothing has changed.")
ALREADY_CLOSED = _("This card is already closed: {outcome}.")
UNKNOWN_CARD = _("That card, or that answer to it, is not valid.")
UNKNOWN_CODE = _("None of your cards has the code {code}. Check it against the card. Nothing has changed.")
TOO_LATE = _("Request {id} is already submitted, and cannot be changed.")
EMPTY = _("Tell me in a sentence what you need.")
TOO_LONG = _("That message is too long for me. Please say it in under {limit:,} characters.")
UNREADABLE = _("I can read text, pictures and files. Please type it.")
TOO_MANY = _(
    "That is more than {limit} messages in a minute, so I am not reading these. Please send them again shortly."
)
IN_PRIVATE = _("I will go on with you in private. If nothing arrives, send me a direct message.")
FILE_KEPT = _("Got the file. Tell me what it is for within {minutes} minutes.")
OR_ADD_TO = _("To add it to request {id} instead, reply {id}.")
FILE_MISSING = _("The file “{file}” may not have reached {name}.")
FILE_LOST = _("I could not download “{name}”. Please send it again.")
FILE_TOO_LARGE = _("“{name}” is over {limit} MB, so it is not attached.")
TOO_MANY_FILES = _("A request takes {limit} files. The rest are not attached.")
ATTACHED = _("Attached to your request: {names}")
ADDED_BY = _("{name} has added to this request: {names}")
NOT_UNDERSTOOD = _("I did not find a job in that. Here is what I can do:")
NO_WORKFLOWS = _("No jobs have been set up for you yet.")
OFFER = _("• {title}, such as “{example}”")
MORE_IN_HELP = _("And {count} more: say “help”.")
CARD_WAITING = _("Request {id} is still waiting for you on its card.")
TICKET_SYSTEM = _("the ticket system")
ADMINISTRATOR = _("your administrator")
STRANGER = _("I don't know this account ({account}). If it should have access, please ask {whom}.")
UNKNOWN_SENDER = _("I refused the {channel} account {account}. If it is a colleague's, add it to people.csv.")
NOT_A_MEMBER = _(
    "I refused the {channel} account {account}: it is in people.csv, but is a guest, an outsider or deactivated."
)
REQUEST_UNREADABLE = _("I cannot read request {id} any more, so it is on hold. The operators have been told.")
INTERNAL_FAULT = _("Something went wrong on my side with what you just did. Please tell your administrator.")

# Progress
WAITING_FOR = _("{title}: waiting for {names} to approve.")
HELD_UP = _("{title} is held up. {trouble} I have asked {names} to look.")
GOES_ON_BY_ITSELF = _("It goes on by itself once that is mended.")
KEEPS_TRYING = _("Errand keeps trying. Other requests that meet this fault wait behind this one, and go on with it.")
WAITING_BEHIND = _("Requests waiting behind it: {count}.")
CONFIDENCE = _("Cause: {cause} ({percent}% sure).")
RECOVERED = _("It works again, and the requests go on")
BEING_TRIED = _("It is being tried again just now. Click again in a moment.")
PAUSED = _("{title}: an operator has paused this step. It goes on by itself afterwards.")
BLOCKED = _("{title}: held up by a fault that is being looked at.")
TURNED_DOWN = _("It was approved, and then turned down. {trouble}")
SYSTEM_SAYS = _("The system says: “{words}”")
BACK_WITH_REQUESTER = _("The requester is asked to correct it.")
PLEASE_MEND = _("{trouble} Please check the details.")
OR = _(" or ")

WITH_OWNER = _("{title}: held up, and with {names}.")
WITH_YOU = _("{title}: waiting for your answer.")
SUBMITTED = _("{title}: “{step}” is submitted, and not finished yet. I will tell you when it is.")
UNDER_WAY = _("{title}: under way.")
STEP = Text.same("{mark} {step}")
STEP_BY = pgettext("step by", "{mark} {step} ({name})")
AWAITS_CONTACT = _(
    "The card for {names} cannot be sent until they have written to me once. Please ask them to say hello."
)

SCHEDULED = _("{title}: “{step}” follows after {wait}.")
STATUS_HINT = _("You can say “nudge {id}”, “amend {id}” or “withdraw {id}”.")

# Digests
DIGEST_TITLE = _("Waiting on you: {count}")
ON_THEIR_OWN_CARDS = _("To be decided on their own cards:")
APPROVE_ALL = _("Approve all {count}")
APPROVE_SOME = _("Approve some…")
REJECT_SOME = _("Reject some…")
DIGEST_WORDS = {"approve": APPROVE, "reject": REJECT}
DIGEST_HINT = _("Reply with “Approve {code}” for all, or with numbers: “Approve {code} 1, 3” or “Reject {code} 2”.")
APPROVING = _("Approving {count}.")
REJECTING = _("Rejecting {count}.")
LEFT_OUT = _("{count} had been decided or changed since the list was made.")

# Self-service
HELP = _("Tell me in a sentence what you need. I can do:")
COMMANDS = [
    _("• Questions, such as “who has to approve this?” or “who is my manager?”"),
    _("• “my requests”, “waiting on me” or “status”"),
    _("• “nudge”, “amend” or “withdraw”, with a request's reference"),
    _("• “same as last time”"),
    _("• “delegate my approvals to … until Friday”"),
]
NOTHING_WAITS = _("Nothing is waiting on you.")
NOTHING_UNDER_WAY = _("None of your requests is under way. To ask for something again, just tell me what you need.")
NO_REQUESTS = _("You have made no requests yet.")
NO_SUCH_REQUEST = _("You have no request with that reference.")
NAME_ONE = _("You have several under way. Name one, as in “{words} {id}”.")
NOT_DELEGATING = _("You have not delegated your approvals.")
DELEGATION_ENDED = _("Your approvals are yours alone again.")

# The home page
WAITING_ON_ME = _("Waiting on me")
MY_REQUESTS = _("My requests")
NOTHING_HERE = _("Nothing here.")
AND_MORE = _("And {count} more, shown as you deal with these.")

# Conclusions
CONCLUSIONS: dict[Conclusion, Text] = {
    "done": _("{title}: done"),
    "partly_done": _("{title}: partly done"),
    "rejected": _("{title}: rejected"),
    "expired": _("{title}: expired"),
    "withdrawn": _("{title}: withdrawn"),
    "failed": _("{title}: failed"),
    "cancelled": _("{title}: cancelled"),
}
YOU_CANCELLED = _("You cancelled it. Nothing was done.")
DRAFT_CANCELLED = _("Cancelled “{title}”. Nothing was done.")
LAPSED = _("I did not hear back from you, so nothing was done.")
TOO_MANY_TURNS = _("I could not work this one out. Please start again.")
NO_DECISION = _("{names} did not decide in time. This is not a rejection: you can ask again.")
NOT_MENDED = _("{trouble} Nobody dealt with it in time.")
WAS_REJECTED = _("{name} rejected it.")
WITH_REASON = _("{sentence} Reason: {reason}")
STOPPED_BY = _("{trouble} {name} stopped the request.")
UNAUTHORISED_WRITE = _("“{step}” lacks an approval, so it was not done.")
BROKE = _("Errand itself hit a fault. Please give your administrator the reference below.")
ALREADY_DONE = _("Already done: {step}.")
UNDONE = _("Undone: {step}.")
NOT_UNDONE = _("Done, and could not be undone: {step}.")
STALE = _("“{step}” is not working, so this is its answer from {age} ago.")
MORE_ROWS = _("And {count:,} more.")
YOU_WITHDREW = _("You withdrew it.")
YOU_STOPPED = _("You stopped it.")
NO_CHOICE = _("I did not hear back from you, so it went no further.")
NOT_KNOWN = _("It is not known whether “{step}” took effect.")
SIMULATED = _(
    "“{step}” was only simulated. A dry run writes only with a tool marked `sandbox: true`, and only to the "
    "workspace's own address, never to one from the environment."
)
WORDING_FAULT = _("The workflow's closing message has a fault: {fault}")

CANCELLED_BY = _("{name} cancelled it.")
REASSIGNED_BY = _("{name} has reassigned this to {other}")
CARD_GONE = _("That card has been dealt with in the meantime.")
NO_SUCH_COLLEAGUE = _("Nobody in the directory has that id.")
STARTED_AGAIN = _("This is a second try of {id}, which failed.")
PERHAPS_DONE_SINCE = _("The state was restored from a backup, and “{step}” may have been done since.")
IN_EITHER_SYSTEM = _("Look in either of {tools}.")
FAILS_ITS_CHECK = _("That may be why a check now says: {refusal}")
MAY_HAVE = {
    "ended": _(
        "In the lost time this request was withdrawn, rejected or given up. Stop it, unless that was a mistake."
    ),
    "been_stopped": _("It may also have been rejected or cancelled then, so ask its owner whether it is still wanted."),
    "been_retried": _("It had met trouble, so look also for a second try, which has another reference."),
    "changed": _("Its details may have been others then, so compare them too."),
}
STILL_WANTED = _("Something has changed since you confirmed this. Do you still want it?")
LOST_IN_A_RESTORE = _(
    "This request has ended without “{step}”, which may have been done in the time that a restore has lost."
)
