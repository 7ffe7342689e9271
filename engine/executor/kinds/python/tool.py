"""Tools that are a typed Python function in the workspace."""

import asyncio
import contextlib
import inspect
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from config.definitions import Definitions
from config.problems import Origin, Problem, WorkspaceError, suggest
from config.tools.base import IDEMPOTENCY_KEY
from config.tools.python import PythonToolSpec
from config.workspace import Workspace
from engine.contracts.result import Call, ErrorCode, ToolFailure
from engine.executor.kinds.python.modules import PinnedCode, pinned_code
from engine.executor.kinds.python.signatures import Signature, Unusable

MAX_OVERDUE_THREADS = 8


class PythonTool:
    def __init__(self, spec: PythonToolSpec, code: PinnedCode, origin: Origin) -> None:
        """Raises WorkspaceError."""
        self._code, self._function = code, _find(spec, code, origin)
        self._signature = _signature(self._function, spec, code)
        schemas = {"input": spec.input or self._signature.input, "output": spec.output or self._signature.output}
        # Not model_copy, which would keep what the spec has cached.
        fields: dict[str, Any] = {name: getattr(spec, name) for name in PythonToolSpec.model_fields} | schemas
        self.spec = PythonToolSpec.model_construct(**fields)
        self._overdue: list[threading.Thread] = []

    async def __call__(self, call: Call) -> object:
        with self._contained():
            arguments = self._signature.arguments(call)
            is_async = inspect.iscoroutinefunction(self._function)
            returned = self._function(**arguments) if is_async else await self._in_thread(arguments)
            return self._signature.data(await returned if inspect.isawaitable(returned) else returned)

    async def _in_thread(self, arguments: dict[str, Any]) -> object:
        """A thread cannot be stopped. A daemon of its own neither uses up asyncio's pool nor holds up an exit."""
        self._overdue = [thread for thread in self._overdue if thread.is_alive()]
        if len(self._overdue) >= MAX_OVERDUE_THREADS:
            raise ToolFailure(ErrorCode.BUSY, f"{len(self._overdue)} calls that timed out are still running")
        outcome: Future[object] = Future()

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(self._function(**arguments))
                except BaseException as error:  # noqa: BLE001 - The caller raises it.
                    outcome.set_exception(self._failure(error))

        thread = threading.Thread(target=run, name=f"tool-{self.spec.name}", daemon=True)
        thread.start()
        try:
            return await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            self._overdue.append(thread)
            raise

    @contextlib.contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except asyncio.CancelledError as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            raise self._failure(error) from None
        except (Exception, SystemExit) as error:  # noqa: BLE001 - It is the workspace's code, which may raise anything.
            raise self._failure(error) from None

    def _failure(self, error: BaseException) -> ToolFailure:
        """Without the exception's message, which can quote data or a secret."""
        if isinstance(error, ToolFailure):
            return error
        is_refusal = isinstance(error, ValueError) and self.spec.effect == "read"
        place = ":".join(map(str, self._code.place_of(error) or [self.spec.function]))
        code = ErrorCode.REJECTED if is_refusal else ErrorCode.CRASHED
        return ToolFailure(code, f"{place} raised {type(error).__name__}")


@dataclass(frozen=True)
class BrokenTool:
    """Stands in for a function that cannot be loaded, so that its snapshot's other tools still work."""

    spec: PythonToolSpec
    problem: Problem

    async def __call__(self, call: Call) -> object:
        place = f"{self.problem.file}:{self.problem.line}"
        raise ToolFailure(ErrorCode.MISCONFIGURED, f"the function cannot be loaded. {place}: {self.problem.message}")


def python_tool(spec: PythonToolSpec, definitions: Definitions, root: Path) -> PythonTool | BrokenTool:
    try:
        return PythonTool(spec, pinned_code(definitions.python_sources, root), definitions.origins["tools", spec.name])
    except WorkspaceError as error:
        return BrokenTool(spec, error.problems[0])


def python_problems(workspace: Workspace) -> Iterator[Problem]:
    for spec in workspace.definitions.tools.values():
        if isinstance(spec, PythonToolSpec):
            tool = python_tool(spec, workspace.definitions, workspace.root)
            if isinstance(tool, BrokenTool):
                yield tool.problem


def _find(spec: PythonToolSpec, code: PinnedCode, origin: Origin) -> Any:
    if spec.file not in code.sources:
        fix = suggest(spec.file, code.sources, otherwise="Write that file, or correct the path.")
        raise WorkspaceError(origin.problem(("function",), f"There is no file {spec.file}.", fix))
    try:
        module = code.module(spec.file)
    except (Exception, SystemExit) as error:  # noqa: BLE001 - It is the workspace's code, which may raise anything.
        raise WorkspaceError(Problem(*code.place_of(error) or (spec.file, 1), *_unloadable(error, code))) from None
    function: Any = vars(module).get(spec.function_name)
    if not inspect.isfunction(inspect.unwrap(function)):
        functions = [name for name, member in vars(module).items() if inspect.isfunction(member)]
        fix = suggest(spec.function_name, functions, otherwise="Define it at the top level of that file.")
        raise WorkspaceError(origin.problem(("function",), f"{spec.file} has no function `{spec.function_name}`.", fix))
    return function


def _unloadable(error: BaseException, code: PinnedCode) -> tuple[str, str]:
    match error:
        case SyntaxError():
            return f"This is not Python: {error.msg}.", "Correct the line."
        case ImportError():
            fix = (
                "Install it where Errand runs. Import another file of tools/ relatively: `from .rates import convert`."
            )
            return f"An import fails: {str(error).replace(code.package, 'tools')}.", fix
        case NameError():
            return f"Loading the file fails: {error}.", "Define or import it first."
    fix = 'Correct the line, or move it into the function or under `if __name__ == "__main__":`.'
    return f"Loading the file raises {type(error).__name__}.", fix


def _signature(function: Callable[..., Any], spec: PythonToolSpec, code: PinnedCode) -> Signature:
    written = inspect.unwrap(function).__code__
    file, line = (
        (written.co_filename, written.co_firstlineno) if written.co_filename in code.sources else (spec.file, 1)
    )
    try:
        signature = Signature(function)
    except Unusable as unusable:
        raise WorkspaceError(Problem(file, line, *unusable.args)) from None
    except (Exception, SystemExit) as error:  # noqa: BLE001 - A hint is the workspace's code too.
        message = f"Reading the type hints raises {type(error).__name__}."
        raise WorkspaceError(Problem(file, line, message, "Correct the hints.")) from None
    if spec.effect == "idempotent_write" and IDEMPOTENCY_KEY not in signature.parameters:
        fix = "Add the parameter `idempotency_key: str` and act once for each key, or declare `effect: write`."
        raise WorkspaceError(Problem(file, line, "An idempotent write must take its key.", fix))
    return signature
