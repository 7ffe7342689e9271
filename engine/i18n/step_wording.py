"""What Errand says about forms, the tasks that people do, approvers' changes, and a request's thread."""

from engine.i18n import _, pgettext

# Forms
FORM = _("Use a form…")
SUBMIT = _("Submit")
FORM_TITLE = _("Fill in: {title}")
FORM_OPENED = _("See the form")
BLANK = pgettext("an empty field", "–")
ONE_TO_A_LINE = _("You can give several in one message: a label and a value on each line.")
NO_SUCH_FIELD = _("“{name}” cannot be entered here, so nothing has changed. This takes: {names}.")
NO_FIELDS = _("Nothing can be entered here, so nothing has changed.")
TOO_MUCH = _("That is too much for one form, so nothing has changed. A field takes {limit:,} characters.")
NO_FORM_HERE = _("This form is not shown here. Please type your answers in the chat.")
NO_FORM_NOW = _("The form cannot be worked out just now, so nothing has changed. {reason}")
NO_PLACE_FOR_FILES = _("There is no field for a file here, so nothing has changed. Send it in the chat.")
ONE_OF = _("One of: {options}.")

# Tasks
TASK_TITLE = _("To do: {step} ({title})")
TASK_ACTIONS = {
    "done": pgettext("button", "Done"),
    "claim": _("I will do it"),
    "release": _("Put it back"),
    "ask": _("Ask the requester…"),
    "transfer": _("Transfer…"),
    "comment": _("Comment…"),
    "cannot": _("Cannot be done…"),
}
DUE = _("Due")
TO_FILL_IN = _("You will be asked for: {labels}.")
FILLED_IN_BY = _("Filled in by {name}")
TAKEN_BY = _("Taken by {name}")
PUT_BACK = _("Put back by {name}")
DONE_BY = _("Done by {name}")
NOT_DONE_BY = _("Not done, says {name}")
COULD_NOT = _("{name} could not do “{step}”.")
NOBODY_CAN_DO = _("Nobody can do “{step}”.")
NOT_DONE_IN_TIME = _("{names} did not do “{step}” in time.")
WAS_NOT_DONE = _("“{step}” was not done.")
NOT_JUDGED = _("“{step}” was not done, because its condition could not be worked out.")
TASK_OVERDUE = _("{title}: “{step}” was due on {due}, and still waits for {names}.")
WAITING_FOR_TASK = _("{title}: “{step}” is with {names}.")
HOW_TO_UNSTICK_TASK = _("Name someone to do it.")
HOW_TO_MEND_DATA = _(
    "Name someone to decide it, or mend the data. After a file is mended it goes on by itself, and after a system is, "
    "press “Try again”."
)
IF_NEEDED = _("{step} (if needed)")
NOT_BEFORE = _("{title}: “{step}” follows on {moment}.")

# Changes
CHANGE = _("Change and approve…")
MAY_CHANGE = _("You may change: {labels}.")
MAY_LOWER = _("You may lower: {labels}.")
WHAT_TO_CHANGE = _("What should change? Type a label and its new value, such as “{label}: …”.")
NEW_VALUE = _("What should “{label}” be? It is {shown} now.")
FROM_TO = _("{label}: {before} → {after}")
CHANGED_BY = _("Changed by {name}")
CHANGED_AND_APPROVED = _("Changed and approved by {name}")
CHANGE_TITLE = _("Changed: {title}")
APPROVALS_KEPT = _("The approvals so far still stand.")
APPROVED_ANEW = _("The approvals so far are void, and it is approved again from the start.")
CONFIRM_CHANGE = _("{name} has changed this. Do you still want it?")

# The thread
MORE_APPROVAL_ACTIONS = {"change": CHANGE, "ask": TASK_ACTIONS["ask"], "comment": TASK_ACTIONS["comment"]}
REPLY = _("Reply…")
QUESTION_TITLE = _("A question about: {title}")
TYPE_YOUR_ANSWER = _("Type your answer here. The request stays as it is.")
QUESTION_SENT = _("I have asked {name}. Your card is still open.")
COMMENT_KEPT = _("Your comment is on the request. Your card is still open.")
THREAD_FULL = _("This request has {limit} comments, and takes no more.")
EARLIER_COMMENTS = _("{count} earlier comments are not shown here.")
SAID = {
    "question": _("{name} asked: {words}"),
    "answer": _("{name} answered: {words}"),
    "comment": _("{name} commented: {words}"),
    "sent_back": _("{name} sent it back: {words}"),
    "change": _("{name} changed {words}"),
}

OF_DEPARTMENT = _("{name}, {department}")
CONVERTED = _("{amount} (≈ {converted})")
