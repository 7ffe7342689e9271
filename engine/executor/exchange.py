"""One exchange with a tool: arguments aligned and checked, the call bounded in time, and the reply checked."""

import asyncio
import logging
from typing import Any

from config.secrets import Unset
from config.tools.base import ToolSpec, is_supplied
from config.tools.http import HttpToolSpec
from engine.contracts.ports import Tool
from engine.contracts.result import Accepted, Call, Clues, ErrorCode, Result, ToolFailure
from engine.contracts.rows import Rows
from engine.executor.hidden_errors import raise_hidden_error
from engine.executor.mappings import conversions, to_ours, to_theirs
from engine.executor.schemas import Schema, as_json, misfit, unlikeness, without_optional_nulls
from engine.faults import describe_fault

log = logging.getLogger(__name__)


def checked_args(spec: ToolSpec, args: dict[str, Any]) -> dict[str, Any]:
    """In the system's own terms. Raises ToolFailure."""
    if missing := sorted(spec.required_args - args.keys()):
        raise ToolFailure(ErrorCode.BAD_ARGUMENTS, f"the call lacks the argument {', '.join(missing)}")
    theirs = {name: value for name, value in to_theirs(args, spec.map_input).items() if not is_supplied(name)}
    if spec.input:
        # An optional input that was left out is no argument, unless the system takes a null.
        left_out = [name for name, value in theirs.items() if value is None and not _takes_null(spec, name)]
        theirs = {name: value for name, value in theirs.items() if name not in left_out}
        if fault := misfit(as_json(theirs, spec.input), spec.input):
            raise ToolFailure(ErrorCode.BAD_ARGUMENTS, f"the arguments do not fit the schema: {fault}")
    return theirs


def seconds_allowed(spec: ToolSpec, call: Call) -> float:
    return min(spec.timeout, call.timeout or spec.timeout).total_seconds()


async def exchange(tool: Tool, call: Call, theirs: dict[str, Any]) -> Result:
    spec = tool.spec
    seconds = seconds_allowed(spec, call)
    try:
        async with asyncio.timeout(seconds):
            answer = await tool(call.model_copy(update={"args": theirs}))
            if call.is_bulk:
                result = await asyncio.to_thread(_as_rows, spec, answer)
            else:
                result = _checked_result(spec, answer)
    except ToolFailure as failure:
        result = failure.result
    except Unset as unset:
        result = Result.error(ErrorCode.MISCONFIGURED, str(unset))
    except TimeoutError:
        result = Result.error(ErrorCode.TIMEOUT, f"no answer within {seconds:g} s")
    except Exception as error:  # noqa: BLE001 - A tool's bug must end as a result, or its run would hang.
        log.error("Tool %s failed unexpectedly in run %s: %s", call.tool, call.run_id, describe_fault(error))
        result = Result.error(ErrorCode.CRASHED, f"the tool raised {type(error).__name__}")
    if result.error_code and isinstance(spec, HttpToolSpec) and spec.auth.hmac:
        clues = result.clues or Clues()
        result = result.model_copy(update={"clues": clues.model_copy(update={"marks": [*clues.marks, "signed"]})})
    done = conversions(spec.map_input, call.args, outward=True)
    done += conversions(spec.map_output, result.data, outward=False) if result.status == "success" else []
    return result.model_copy(update={"conversions": done}) if done else result


def _takes_null(spec: ToolSpec, name: str) -> bool:
    described = (spec.input or {}).get("properties", {}).get(name)
    return isinstance(described, dict) and misfit(None, described) is None


def _as_rows(spec: ToolSpec, answer: object) -> Result:
    if not isinstance(answer, Rows):
        data = _checked_result(spec, answer).data
        # As APIs wrap them: {"items": […], "total": 2}.
        lists = [value for value in data.values() if isinstance(value, list)] if isinstance(data, dict) else [data]
        if len(lists) != 1 or not (isinstance(lists[0], list) and all(isinstance(row, dict) for row in lists[0])):
            raise ToolFailure(ErrorCode.BAD_REPLY, "the tool did not give one list of rows")
        answer = Rows.of(lists[0])
    return Result(status="success", data=answer)


def _fitting_output(spec: ToolSpec, data: Any, schema: Schema) -> Any:
    """Raises ToolFailure."""
    if isinstance(spec, HttpToolSpec) and spec.loose_output:
        # A write that the system has accepted was made, however its reply is spelt.
        fault = unlikeness(data, schema) if spec.effect == "read" else None
    else:
        fault = misfit(as_json(data, schema, decimals_as_text=False), schema)
        if fault and isinstance(spec, HttpToolSpec):
            # They are dropped and not let through, so that a result always fits its schema.
            data = without_optional_nulls(data, schema)
            fault = misfit(as_json(data, schema, decimals_as_text=False), schema)
    if fault:
        raise ToolFailure(ErrorCode.BAD_REPLY, f"the reply does not fit the schema: {fault}")
    return data


def _checked_result(spec: ToolSpec, answer: object) -> Result:
    data = answer.data if isinstance(answer, Accepted) else answer
    if not (isinstance(spec, HttpToolSpec) and spec.paging):
        raise_hidden_error(spec, data)
    # The schema describes the finished thing, not the note that it has been taken on.
    if spec.output and not isinstance(answer, Accepted):
        data = _fitting_output(spec, data, spec.output)
    result = Result.success(to_ours(data, spec.map_output))
    return (
        result.model_copy(update={"accepted": True})
        if isinstance(answer, Accepted) and spec.pending is not False
        else result
    )
