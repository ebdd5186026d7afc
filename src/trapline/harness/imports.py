"""Acting on modules as they load, and telling the user's code from libraries."""

import os
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

_LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, os.path.dirname(os.path.dirname(__file__)) + os.sep)


@cache
def is_user_file(path: str) -> bool:
    return not (path.startswith(("<", *_LIBRARY_FOLDERS)) or "site-packages" in path or "dist-packages" in path)


class Watcher:
    """Sees the modules that it `wants` before and after they run."""

    def wants(self, spec: ModuleSpec) -> bool:
        return True

    def rewrite(self, code: CodeType) -> CodeType:
        return code

    def loaded(self, module: ModuleType) -> None:
        pass


_importing: set[int] = set()


def importing(code: CodeType) -> bool:
    """Whether this module's code has been past its watchers."""
    return id(code) in _importing


class _Loader:
    def __init__(self, loader: Any, watchers: list[Watcher]) -> None:
        self._loader = loader
        self._watchers = watchers

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        code = self._loader.get_code(module.__name__) if hasattr(self._loader, "get_code") else None
        if code is None:
            self._loader.exec_module(module)
        else:
            for watcher in self._watchers:
                code = watcher.rewrite(code)
            _importing.add(id(code))
            try:
                exec(code, module.__dict__)
            finally:
                _importing.discard(id(code))
        for watcher in self._watchers:
            watcher.loaded(module)


class _Finder:
    def __init__(self) -> None:
        # By the last part of the name, since one file can be imported both as `db` and as `app.db`.
        self.watchers: dict[str, list[Watcher]] = defaultdict(list)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        watchers = self.watchers.get(name.rpartition(".")[2])
        for finder in sys.meta_path if watchers else ():
            if finder is not self and (spec := finder.find_spec(name, path, target)):
                if spec.loader and (wanting := [watcher for watcher in watchers or () if watcher.wants(spec)]):
                    spec.loader = _Loader(spec.loader, wanting)  # type: ignore[assignment]
                return spec
        return None


_finder = _Finder()


def watch(module_name: str, watcher: Watcher) -> None:
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    _finder.watchers[module_name.rpartition(".")[2]].append(watcher)
    if module_name in sys.modules:
        watcher.loaded(sys.modules[module_name])


def on_import(module_name: str, patch: Callable[[Any], None]) -> None:
    """Patch a library if and when the agent imports it."""

    class Patcher(Watcher):
        def wants(self, spec: ModuleSpec) -> bool:
            return spec.name == module_name

        def loaded(self, module: ModuleType) -> None:
            patch(module)

    watch(module_name, Patcher())
