"""What a requester types to add, move or remove a file."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from config.workflows import Workflow
from engine.contracts.delivery import Attachment
from engine.nlp.numbers import number_of
from engine.nlp.spans import normalise, normalise_known

_START = (
    r"(?:(?:sorry|oops|no|yes|ok|抱歉|不好意思|是的?|对)[,.!。 ]+){0,3}"
    r"(?:(?:please|(?:can|could) you|i want to|i'd like to) |请|麻烦你?|帮我|帮忙|我[要想]){0,3}"
)
_END = r"(?:,? (?:please|thanks)|,? ?谢谢)?[吧?!.。]*"
_PICTURE = r"photo|picture|pic|image|screenshot|图片|照片|截图|图"
_RECEIPT = r"receipt|invoice|line|发票|票据|收据|小票"
_NOUN = rf"(?P<picture>{_PICTURE})|(?P<receipt>{_RECEIPT})|file|attachment|document|pdf|附件|文件"
_REFERENCE = r"(?P<ref>(?!attachment)[2-9a-hjkmnp-z]{10})(?![0-9a-z_-]|\.[a-z])"
_THE_FILE = rf"(?: it| them| (?:the|this|that) (?:{_NOUN})s?)?"

_ADD = re.compile(
    rf"{_START}(?:(?:add|attach){_THE_FILE}(?: to(?: it| that| request)?)?|添加到?|加上|加到|补充[给到]?)? ?(?:单号 ?)?"
    rf"(?:{_REFERENCE})?{_END}"
)
_ADD_VERB = re.compile(r"\b(?:add|attach)\b|添加|加上|加到|补充")
_YES = re.compile(rf"(?:yes|yep|yeah|是的?|对的?|嗯){_END}")
_NO = re.compile(rf"(?:no|nope|不是的?|不|否){_END}")
_MOVE = re.compile(rf"{_START}(?:move{_THE_FILE}(?: here)?|(?:把\w{{1,6}})?[移挪]过来){_END}")
_VERB = r"删除|删掉|删了|去掉|移除|拿掉|撤回|撤掉|取消"
_ANY_VERB = re.compile(rf"remove|delete|drop|detach|discard|take|get rid|don't|不要|{_VERB}")
# These are taken out of a removal first, wherever they stand.
_NAMED_REQUEST = re.compile(
    rf"(?:\b(?:from|on|of|in) )?(?:request |ref |从|单号 ?){{0,2}}(?<![0-9a-z_-]){_REFERENCE} ?[里中上]?的?"
)
_THE_REQUEST = (
    r" (?:from|on|of|in) (?:it\b|(?:this|that|the|my) (?:\w+ )?(?:{nouns})\b)"
    r"|(?<= off) (?:this|that|the|my) (?:{nouns})\b|从?(?:这个|我的)?(?:{chinese_nouns})单?[里中上]的?"
)
_MISTAKE = r"[^,。]{0,40}(?:\bwrong\b|\bmistake\b|错了)[^,。]{0,20}?"
_EXPLAINED = re.compile(rf"(?:(?P<before>{_START}{_MISTAKE})(?:[,。]|[.!;] ) ?)?(?P<rest>.+?)(?:, {_MISTAKE})?")
_REMOVALS = [
    re.compile(f"{_START}{pattern}{_END}")
    for pattern in (
        r"(?:remove|delete|drop|detach|discard|take (?:off|out|away)|get rid of|don't attach) (?P<what>.+?)",
        r"take (?P<what>.+?) (?:off|out)",
        rf"(?:{_VERB}|不要)(?:一下)? ?(?P<what>.*?)了?",
        rf"[把将]? ?(?P<what>.+?)(?:[发传]错了)? ?(?:帮我|给我?)?(?P<all>都|全部)?(?:{_VERB}|不要了)(?:一下|了)?",
    )
]
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4, "fifth": 5}
_DESCRIBED = re.compile(
    r"(?P<all>all (?:of )?|both |所有的?|全部的?)?(?:(?:the|this|that|these|those|my) )?(?:wrong |attached )?"
    r"(?P<recent>(?:刚才|刚刚|刚)(?:发|上?传)?的?)?(?:[发传]错的)?"
    rf"(?:(?P<last>last |latest |最后一?|上一)|(?P<ordinal>{'|'.join(_ORDINALS)}) |第(?P<nth>\w{{1,2}}?)|[这那]些?)?"
    rf"(?P<measure>[张个份])?(?P<noun>{_NOUN})?(?P<plural>s)?(?: ?#?(?P<number>[0-9]{{1,2}}))?"
    r"(?P<just_sent> (?:that )?i (?:just )?(?:sent|attached|added))?"
)
_BEFORE_A_NAME = re.compile(rf"^(?:the )?(?:{_NOUN})[ :]*")
_IT = ("", "it", "that", "this", "它", "这个")
_QUOTES = " “”\"'"
_FILE_NAME = re.compile(r"[^/]+\.(?:pdf|ofd|xml|png|jpe?g|heic)")


@dataclass(frozen=True)
class Removal:
    # The words for the file, and the reference of the request if one is given.
    what: str
    run_id: str | None
    # Its verb can also end a request: 取消申请 is no removal, even if a file is called 申请.pdf.
    is_cancelling: bool

    @property
    def is_just_it(self) -> bool:
        return self.what in _IT and not self.is_cancelling

    @property
    def is_surely_about_files(self) -> bool:
        """Otherwise, unless it names one of the person's files, it may be a request to remove something else."""
        described = _DESCRIBED.fullmatch(self.what)
        return bool(described and (described["noun"] or described["measure"])) or bool(_FILE_NAME.fullmatch(self.what))

    def named_among(self, files: Sequence[Attachment]) -> list[Attachment]:
        """Each name of a list must be there, so that no part of it is passed over."""
        if whole := self._called(self.what, files):
            return [whole]
        listed = [self._called(name, files) for name in re.split(r" and |[,、和] ?", self.what)]
        return list(filter(None, listed)) if all(listed) else []

    def _called(self, words: str, files: Sequence[Attachment]) -> Attachment | None:
        wanted = {words, _BEFORE_A_NAME.sub("", words).strip(_QUOTES)}
        found = [file for file in files if normalise(file.name) in wanted]
        # "file 2" and "image" describe a file, even if one happens to be called 2.pdf or image.png.
        if not (found or self.is_cancelling or _DESCRIBED.fullmatch(words)):
            found = [file for file in files if normalise(PurePosixPath(file.name).stem) in wanted]
        return found[0] if len(found) == 1 else None

    def described_among(self, files: Sequence[Attachment]) -> list[Attachment]:
        """None, unless the words leave no doubt."""
        if not (words := _DESCRIBED.fullmatch(self.what)):
            return []
        if words["picture"]:
            files = [file for file in files if file.is_image]
        elif words["receipt"] or not words["noun"]:
            # The cards number the receipts that were read.
            files = [file for file in files if file.receipt] if any(file.receipt for file in files) else files
        written = words["nth"] or words["number"]
        if words["ordinal"] or written:
            position = int(_ORDINALS.get(words["ordinal"]) or number_of(written) or 0)
            return list(files[position - 1 : position]) if position else []
        if words["all"] or words["plural"] or len(files) == 1:
            return list(files)
        return list(files[-1:]) if words["last"] or words["recent"] or words["just_sent"] else []


def _the_request(workflows: Iterable[Workflow]) -> str:
    """A request is also called by the keywords of its workflow."""
    keywords = [normalise_known(word) for workflow in workflows for word in workflow.keywords if word.isalpha()]
    nouns = ["request", "draft", *(word for word in keywords if word.isascii())]
    chinese_nouns = ["申请", *(word for word in keywords if not word.isascii())]
    return _THE_REQUEST.format(nouns="|".join(nouns), chinese_nouns="|".join(chinese_nouns))


def read_removal(text: str, workflows: Iterable[Workflow]) -> Removal | None:
    plain = normalise(text)
    if not _ANY_VERB.search(plain):
        return None
    named = _NAMED_REQUEST.search(plain)
    bare = " ".join(re.sub(_the_request(workflows), "", _NAMED_REQUEST.sub(" ", plain)).split())
    if not (clauses := _EXPLAINED.fullmatch(bare)):
        return None
    found = next((match for pattern in _REMOVALS if (match := pattern.fullmatch(clauses["rest"]))), None)
    if found is None or not (found["what"] or clauses["before"]):
        return None
    what = found["what"].strip(_QUOTES)
    if what in _IT and (noun := re.search(_NOUN, clauses["before"] or "")):
        # "That was the wrong photo, remove it" is about the last one.
        what = f"last {noun[0]}"
    elif found.groupdict().get("all") and _DESCRIBED.fullmatch(what):
        what = f"全部{what}"
    return Removal(what, named["ref"] if named else None, bool(re.search("取消|撤回|不要", plain)))


def read_addition(text: str) -> tuple[bool, str | None]:
    """Whether it says to add the waiting files, and to which reference. A reference alone says so too."""
    plain = normalise(text)
    found = _ADD.fullmatch(plain)
    return bool(found and _ADD_VERB.search(plain)), found["ref"] if found else None


def is_yes(text: str) -> bool:
    return bool(_YES.fullmatch(normalise(text)))


def is_no(text: str) -> bool:
    return bool(_NO.fullmatch(normalise(text)))


def is_move(text: str) -> bool:
    return bool(_MOVE.fullmatch(normalise(text)))
