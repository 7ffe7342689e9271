"""What people are told of a request's files."""

from collections.abc import Iterable

from config.fields import COMMA, Text
from engine.contracts.delivery import FILE_IDENTITY, Attachment
from engine.i18n import wording

IS_IT_FOR = Text(
    en="Got the file. Is it for request {id} ({title})? If so, reply “add”. "
    "If not, tell me what it is for within {minutes} minutes.",
    zh="文件已收到。是补充给单号 {id}（{title}）的吗？是的话请回复“添加”；否则请在 {minutes} 分钟内告诉我要办什么事。",
)
NONE_KEPT = Text(en="No file is waiting to be added. Please send it again.", zh="没有待添加的文件，请重新发送。")
LEFT_ON_DRAFT = Text(
    en="This has joined request {id}: {names}. If you meant it for this new request, reply “move it”.",
    zh="{names} 已添加到单号 {id}。如果是给这个新申请的，请回复“移过来”。",
)
COPY = Text(en="“{name}” is the same as “{other}”, so it is left out.", zh="“{name}”与“{other}”重复，未添加。")
REMOVED = Text(en="Removed: {names}", zh="已删除附件：{names}")
REMOVED_BY = Text(en="{name} has removed from this request: {names}", zh="{name} 删除了附件：{names}")
WHICH_FILE = Text(
    en="Which file? Reply, for example, “remove {name}”.", zh="要删除哪个附件？请回复文件名，例如“删除 {name}”。"
)
FILES_OF = Text(en="Request {id} has {names}.", zh="单号 {id} 的附件：{names}")
NO_FILES = Text(en="There is no file that can be removed.", zh="没有可以删除的附件。")
TOO_LATE_TO_REMOVE = Text(
    en="Request {id} has gone too far for a file to be removed. To change it, say “amend {id}”, or “withdraw {id}”.",
    zh="单号 {id} 已有人审批或已开始执行，不能再删除附件。如需更改，请回复“修改申请 {id}”或“撤回 {id}”。",
)
# These name no file and no figure, which may belong to a request that this approver is not to see.
UNPLACED = Text(
    en="A file was sent after confirming, and the requester has not said whether it belongs to this request.",
    zh="确认后又收到一个文件，申请人尚未说明是否属于本申请。",
)
UNPLACED_DIFFERS = Text(
    en="That file is a receipt that does not match the amount.", zh="该文件是票据，与本申请的金额不符。"
)
UNPLACED_TAKEN = Text(en="That file has already been claimed.", zh="该文件已经报销过了。")
_FILE_TAKEN = Text(
    en="The file “{name}” has already been claimed, in another request.", zh="附件“{name}”已经在另一个申请中报销过了。"
)


def claimed_already(identity: str, name: str) -> Text:
    """It says nothing of the other request, which may be someone else's."""
    if identity.startswith(FILE_IDENTITY):
        return _FILE_TAKEN.format(name=name)
    return wording.INVOICE_TAKEN.format(number=name)


def names_of(files: Iterable[Attachment]) -> Text:
    return COMMA.join(Text.same(file.name) for file in files)
