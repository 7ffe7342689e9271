"""Importing a workspace's Python from a snapshot's text, and never from the disk."""

import hashlib
import importlib
import json
import sys
import traceback
from collections.abc import Mapping
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType


class PinnedCode(MetaPathFinder, Loader):
    """One version of tools/, as a package of its own, so that several versions can run side by side."""

    def __init__(self, package: str, sources: Mapping[str, str], root: Path) -> None:
        self.package, self.sources, self._root = package, sources, root

    def module(self, file: str) -> ModuleType:
        return importlib.import_module(self.package + file.removeprefix("tools").removesuffix(".py").replace("/", "."))

    def place_of(self, error: BaseException) -> tuple[str, int | None] | None:
        """The innermost line of this code that the error passed through."""
        if isinstance(error, SyntaxError) and error.filename in self.sources:
            return str(error.filename), error.lineno
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        return next((place for place in reversed(places) if place[0] in self.sources), None)

    def find_spec(self, fullname: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, *inner = fullname.split(".")
        if package != self.package:
            return None
        stem = "/".join(["tools", *inner])
        if f"{stem}.py" in self.sources:
            return ModuleSpec(fullname, self, origin=f"{stem}.py")
        if any(file.startswith(f"{stem}/") for file in self.sources):
            return ModuleSpec(fullname, self, origin=f"{stem}/__init__.py", is_package=True)
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        file = module.__spec__.origin
        module.__file__ = str(self._root / file)
        exec(compile(self.sources.get(file, ""), file, "exec", dont_inherit=True), vars(module))


def pinned_code(sources: Mapping[str, str], root: Path) -> PinnedCode:
    """The same for the same text, so that an edit to another kind of file runs no module again."""
    digest = hashlib.sha256(json.dumps([str(root), dict(sources)], sort_keys=True).encode()).hexdigest()
    package = f"errand_tools_{digest[:24]}"
    for finder in sys.meta_path:
        if isinstance(finder, PinnedCode) and finder.package == package:
            return finder
    sys.meta_path.append(code := PinnedCode(package, sources, root))
    return code
