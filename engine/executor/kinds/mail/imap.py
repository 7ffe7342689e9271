"""Tools that find attachments in the caller's own mail."""

import re
from dataclasses import dataclass, field
from functools import partial

from config.tools.mail import ADDRESS, CALLER_EMAIL, ImapToolSpec, MailSearch
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.kinds.http import HttpPool
from engine.executor.kinds.mail.arguments import arguments_of
from engine.executor.kinds.mail.mailbox import visit
from engine.executor.kinds.mail.searching import find
from engine.executor.kinds.mail.server import with_token


@dataclass(frozen=True)
class ImapTool:
    spec: ImapToolSpec
    pool: HttpPool = field(default_factory=HttpPool)

    async def __call__(self, call: Call) -> object:
        email = _usable(call.supplied.get(CALLER_EMAIL, ""))
        search = arguments_of(call, MailSearch)
        if search.since and search.until and search.until < search.since:
            raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "`until` is before `since`")
        only_to = email if self.spec.is_shared else None
        return await with_token(
            self.spec, self.pool, partial(visit, self.spec, email, lambda client: find(client, search, only_to))
        )

    async def check(self, email: str | None = None) -> bool:
        """Connect, log in and open the folder. False if it only connected, for want of someone to log in as."""
        mailbox = None
        if self.spec.is_shared:
            mailbox = ""
        elif email:
            mailbox = _usable(email)
        await with_token(self.spec, self.pool, partial(visit, self.spec, mailbox, lambda _: None))
        return mailbox is not None


def _usable(email: str) -> str:
    if not re.fullmatch(ADDRESS, email):
        message = "only a person with an e-mail address in the people file can search mail"
        raise ToolFailure(ErrorCode.FORBIDDEN, message)
    return email
