"""What a message does, whichever workflow it is about."""

from enum import StrEnum


class Act(StrEnum):
    REQUEST = "request"
    # Questions about the asker's own requests.
    STATUS = "status"
    WAITING = "waiting"
    TOTAL = "total"
    # Questions about the rules.
    APPROVAL = "approval"
    HOW_TO = "how_to"
    # Other questions.
    DIRECTORY = "directory"
    BALANCE = "balance"
    POLICY = "policy"
    FIGURES = "figures"
    # These lean on what was said before.
    CORRECTION = "correction"
    CANCELLATION = "cancellation"
    REPEAT = "repeat"
    FOLLOW_UP = "follow_up"
    DECISION = "decision"
    READ_FILE = "read_file"
    # These ask for nothing that a workflow or a source gives.
    GREETING = "greeting"
    THANKS = "thanks"
    REMARK = "remark"
    PAUSE = "pause"
    HELP = "help"
    PERSON = "person"


QUESTIONS = frozenset(
    {Act.STATUS, Act.WAITING, Act.TOTAL, Act.APPROVAL, Act.HOW_TO, Act.DIRECTORY, Act.BALANCE, Act.POLICY, Act.FIGURES}
)
