"""Trying a mail tool's server and login, for `errand doctor`."""

import asyncio

from config.secrets import Unset
from config.tools.mail import ImapToolSpec, SmtpToolSpec
from engine.contracts.result import ErrorCode, Result, ToolFailure
from engine.executor.kinds.http import HttpPool
from engine.executor.kinds.mail.imap import ImapTool
from engine.executor.kinds.mail.smtp import SmtpTool


async def check_mail(spec: SmtpToolSpec | ImapToolSpec, email: str | None = None, *, seconds: float = 10) -> Result:
    """Sends and reads no mail. A success holds `login_tried`, which for a master login takes somebody's `email`."""
    pool = HttpPool()
    try:
        async with asyncio.timeout(seconds):
            if isinstance(spec, ImapToolSpec):
                return Result.success({"login_tried": await ImapTool(spec, pool).check(email)})
            await SmtpTool(spec, pool).check()
            return Result.success({"login_tried": bool(spec.username)})
    except ToolFailure as failure:
        return failure.result
    except Unset as unset:
        return Result.error(ErrorCode.MISCONFIGURED, str(unset))
    except TimeoutError:
        return Result.error(ErrorCode.TIMEOUT, f"no answer within {seconds:g} s: check `host`, `port` and `security`")
    finally:
        await pool.close()
