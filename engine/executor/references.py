"""Large results and files travel by reference. Each is sealed under its principal's key, so no other can follow it."""

import asyncio
import base64
import json
import re
import secrets
from dataclasses import dataclass
from typing import Any

from pydantic_core import to_json

from engine.contracts.base import from_tagged, to_tagged
from engine.contracts.delivery import Attachment
from engine.contracts.ports import Artifacts
from engine.contracts.request import Principal
from engine.contracts.result import WHOLE, ErrorCode, Result, ToolFailure
from engine.contracts.rows import Rows

_REF = re.compile(r"(results|received)/[0-9a-f]{32}(-[0-9]+)?")
_COLUMNS_NAMED = 12


def encoded(data: Any) -> bytes:
    return to_json(to_tagged(data))


@dataclass(frozen=True)
class References:
    artifacts: Artifacts

    async def shrunk(self, result: Result, principal: Principal, budget: int) -> Result:
        if isinstance(rows := result.data, Rows):
            if budget == WHOLE:
                return result
            ref = await self._save("rows", rows.packed(), principal)
            return result.model_copy(update={"data": {"rows_ref": ref, "count": rows.count}})
        data = await self._without_files(result.data, principal)
        if len(content := encoded(data)) <= budget:
            return result if data == result.data else result.model_copy(update={"data": data})
        ref = await self._save("result.json", content, principal)
        return result.model_copy(update={"data": None, "data_ref": ref, "summary": _summary(data, len(content))})

    async def data_of(self, ref: object, principal: Principal) -> Any:
        content = await self.content_of(ref, principal)
        return await asyncio.to_thread(lambda: from_tagged(json.loads(content)))

    async def rows_of(self, ref: object, principal: Principal) -> Rows:
        return Rows.unpacked(await self.content_of(ref, principal))

    async def content_of(self, ref: object, principal: Principal) -> bytes:
        try:
            if isinstance(ref, str) and _REF.fullmatch(ref):
                return await self.artifacts.read(Attachment(name="", ref=ref, owner=str(principal)))
        except FileNotFoundError:
            pass
        except OSError:
            raise ToolFailure(ErrorCode.UNREACHABLE, "the artifact store cannot be read") from None
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, "a reference leads to nothing of this caller's")

    async def followed(self, value: Any, principal: Principal) -> Any:
        """The arguments with each reference replaced by what it stands for."""
        match value:
            case {"data_ref": ref, "summary": _}:
                return await self.followed(await self.data_of(ref, principal), principal)
            case {"file_ref": ref, "name": name}:
                content = await self.content_of(ref, principal)
                return {"name": name, "content_base64": base64.b64encode(content).decode()}
            case dict():
                return {key: await self.followed(item, principal) for key, item in value.items()}
            case list():
                return [await self.followed(item, principal) for item in value]
        return value

    async def _without_files(self, value: Any, principal: Principal) -> Any:
        match value:
            case {"name": str(name), "content_base64": str(text)}:
                try:
                    content = base64.b64decode(text)
                except ValueError:
                    raise ToolFailure(ErrorCode.BAD_REPLY, "a file in the reply is not base64") from None
                rest = {key: item for key, item in value.items() if key != "content_base64"}
                return rest | {"file_ref": await self._save(name, content, principal)}
            case dict():
                return {key: await self._without_files(item, principal) for key, item in value.items()}
            case list():
                return [await self._without_files(item, principal) for item in value]
        return value

    async def _save(self, name: str, content: bytes, principal: Principal) -> str:
        try:
            return (await self.artifacts.save(f"results/{secrets.token_hex(16)}", name, content, str(principal))).ref
        except OSError:
            raise ToolFailure(ErrorCode.CONNECTION_LOST, "the artifact store did not take the result") from None


def _summary(data: Any, size: int) -> str:
    """Its shape, and none of its values."""
    first = data[0] if isinstance(data, list) and data else data
    names = [name[:40] for name in first] if isinstance(first, dict) else []
    fields = ", ".join(names[:_COLUMNS_NAMED]) + (", …" if names[_COLUMNS_NAMED:] else "")
    shape = "an object" if names else "a value"
    if isinstance(data, list):
        shape = f"{len(data):,} rows"
    return shape + (f" of {fields}" if fields else "") + f" ({size:,} bytes)"
