"""Conditions written as Python functions, for what CEL cannot say."""

import copy
import inspect
import sys
from importlib import import_module, invalidate_caches
from pathlib import Path
from typing import Any

from trapline.rules.check import BadCheck, Unknown
from trapline.trace.values import digest


class PythonCheck:
    """Calls a function with those of the variables that it has parameters for."""

    def __init__(self, reference: str, variables: tuple[str, ...], folder: Path) -> None:
        module_name, _, name = reference.partition(":")
        before = set(sys.modules)
        sys.path.insert(0, str(folder))
        invalidate_caches()
        try:
            module = import_module(module_name)
            self._function = getattr(module, name)
            self._parameters = list(inspect.signature(self._function).parameters)
            self.version = digest(Path(inspect.getfile(module)).read_bytes())
        except Exception as error:
            raise BadCheck(f"cannot be loaded ({type(error).__name__}: {error}). Name a module:function.") from None
        finally:
            sys.path.remove(str(folder))
            # Another suite in this process may have a module of the same name.
            for loaded in set(sys.modules) - before:
                file = getattr(sys.modules[loaded], "__file__", None) or ""
                if Path(file).is_relative_to(folder) and "site-packages" not in file:
                    del sys.modules[loaded]
        if unknown := [parameter for parameter in self._parameters if parameter not in variables]:
            raise BadCheck(f"has the parameter {unknown[0]!r}. Name its parameters from: {', '.join(variables)}.")

    def __call__(self, variables: dict[str, Any]) -> bool | Unknown:
        try:
            result = self._function(**copy.deepcopy({name: variables[name] for name in self._parameters}))
        except (Exception, SystemExit) as error:
            return Unknown(f"{type(error).__name__}: {error}")
        if isinstance(result, bool):
            return result
        return Unknown(f"it gave {result!r:.80}, which is neither true nor false")
