"""A letter as the bytes of a message.

It uses the older `email` classes, because EmailMessage decodes `=?…?=` in a value, which can smuggle a line break.
"""

import base64
import hashlib
import mimetypes
from email import encoders
from email.header import Header
from email.mime.base import MIMEBase
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.utils import formataddr, formatdate

from config.tools.mail import Letter, MailedFile
from engine.contracts.request import MAX_FILE_BYTES
from engine.contracts.result import ErrorCode, ToolFailure

# Percent-encoded, it still fits the 998 characters of a header's line.
_MAX_NAME_BYTES = 255


def message_id(idempotency_key: str, sender: str) -> str:
    return f"<{hashlib.sha256(idempotency_key.encode()).hexdigest()[:32]}@{sender.partition('@')[2]}>"


def compose(letter: Letter, sender_name: str, sender: str, idempotency_key: str) -> bytes:
    contents = [_content(file) for file in letter.attachments]
    if sum(map(len, contents)) > MAX_FILE_BYTES:
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "the attachments are larger than 20 MB together")
    message: MIMEBase = MIMEText(letter.text, "plain", "utf-8")
    if contents:
        names = [file.name for file in letter.attachments]
        message = MIMEMultipart(_subparts=[message, *map(_attachment, names, contents)])
    message["From"] = formataddr((sender_name, sender))
    for header, addresses in (("To", letter.to), ("Cc", letter.cc)):
        if addresses:
            message[header] = ",\n ".join(addresses)
    message["Subject"] = Header(letter.subject, "utf-8", header_name="Subject").encode()
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = message_id(idempotency_key, sender)
    # Keeps out-of-office replies away.
    message["Auto-Submitted"] = "auto-generated"
    return message.as_bytes(policy=message.policy.clone(max_line_length=0))


def _content(file: MailedFile) -> bytes:
    if len(file.name.encode()) > _MAX_NAME_BYTES:
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, f"an attachment's name is longer than {_MAX_NAME_BYTES} bytes")
    try:
        return base64.b64decode("".join(file.content_base64.split()), validate=True)
    except ValueError:
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "an attachment's `content_base64` is not base64") from None


def _attachment(name: str, content: bytes) -> MIMEBase:
    media_type, compression = mimetypes.guess_type(f"/{name}")
    # A part of type message/* must not be in base64.
    if not media_type or compression or media_type.startswith(("message/", "multipart/")):
        media_type = "application/octet-stream"
    main, _, sub = media_type.partition("/")
    # The name goes in both encodings, since older mail programs read only the first.
    part = MIMEBase(main, sub, name=f"=?utf-8?b?{base64.b64encode(name.encode()).decode()}?=")
    part.add_header("Content-Disposition", "attachment", filename=("utf-8", "", name))
    part.set_payload(content)
    encoders.encode_base64(part)
    return part
