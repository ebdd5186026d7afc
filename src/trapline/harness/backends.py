"""Replacing a backend function so that its own code can never run.

The code is swapped, not the name: every alias of the function is covered, and decorators around it still apply.
Where the module defines the function, that happens before the module runs, which covers calls made on import too.
"""

import contextlib
import gc
import inspect
import os
import sys
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from operator import attrgetter
from types import CodeType, FunctionType, ModuleType
from typing import Any

from trapline.errors import suggest
from trapline.harness import returns
from trapline.harness.imports import Watcher, importing, watch
from trapline.harness.objects import reachable
from trapline.harness.stubs import stub_for
from trapline.suite.model import Data
from trapline.suite.signatures import Signature, attribute_name
from trapline.trace.values import plain


class BadReference(Exception):
    """A `module:function` in the suite that cannot be used. The message says why, and what to do."""


def find_attribute(module: ModuleType, path: str) -> tuple[Any, Any]:
    """The object at a dotted path, and what holds it."""
    holder, found = None, module
    for name in path.split("."):
        holder = found
        try:
            found = getattr(holder, name)
        except AttributeError:
            names = [name for name in dir(holder) if not name.startswith("__")]
            raise BadReference(f"{module.__name__} has no {path!r}. {suggest(name, names)}") from None
    return holder, found


class Backend(Watcher):
    def __init__(
        self, tool: str, reference: str, attributes: list[str], handle: Callable[["Backend", Data], Any]
    ) -> None:
        self.tool = tool
        self._module_name, _, self._path = reference.partition(":")
        self._handle = handle
        self._attributes = {attribute_name(path): attrgetter(path) for path in attributes}
        self._origin: str | None = None
        self._file_name = (f"{self._module_name.rpartition('.')[2]}.py", "__init__.py")
        self._originals: dict[CodeType, CodeType] = {}
        self._function: Any = None
        self._owner: type | None = None
        self._fault: BadReference | None = None
        self.caches: list[Callable[[], None]] = []
        """How to clear each cache that decorates the function."""
        watch(self._module_name, self)

    def load(self) -> None:
        import_module(self._module_name)
        if self._fault:
            raise self._fault
        if self._function is None:
            self._replace_in(sys.modules[self._module_name])

    def wants(self, spec: ModuleSpec) -> bool:
        origin = spec.origin and os.path.realpath(spec.origin)
        if spec.name == self._module_name:
            self._origin = origin
        elif self._origin is None:
            with contextlib.suppress(ImportError, ValueError):
                find_spec(self._module_name)  # Comes back here, under the name that the suite gives.
        return origin == self._origin

    def is_unreplaced_copy(self, code: CodeType) -> bool:
        """Whether this is the backend's module, about to run without having been imported."""
        return (
            code.co_filename.endswith(self._file_name)
            and not importing(code)
            and code.co_name == "<module>"
            and os.path.realpath(code.co_filename) == self._origin
        )

    def rewrite(self, code: CodeType) -> CodeType:
        def visit(constant: Any) -> Any:
            if not isinstance(constant, CodeType):
                return constant
            if constant.co_qualname == self._path and constant.co_flags & inspect.CO_OPTIMIZED:
                return self._stub(constant)
            return self.rewrite(constant) if self._path.startswith(f"{constant.co_qualname}.") else constant

        return code.replace(co_consts=tuple(map(visit, code.co_consts)))

    def loaded(self, module: ModuleType) -> None:
        try:
            self._replace_in(module)
        except BadReference as fault:
            self._fault = fault

    def _stub(self, code: CodeType) -> CodeType:
        if any(isinstance(constant, _Handler) for constant in code.co_consts):
            raise BadReference("another tool replaces the same function. Give each tool its own backend.")
        stub = stub_for(code, _Handler(self))
        self._originals[stub] = code
        return stub

    def _replace_in(self, module: ModuleType) -> None:
        holder, outer = find_attribute(module, self._path)
        layers = list(_layers(outer))
        function = layers[-1]
        if any(len(getattr(layer, "registry", ())) > 1 for layer in layers if hasattr(layer, "dispatch")):
            raise BadReference("it dispatches to other functions, which would really run. Name one below them.")
        if getattr(function, "__code__", None) not in self._originals:
            # A decorator may keep the function without saying so in __wrapped__.
            held = (item for item in reachable(outer, limit=2000) if isinstance(item, FunctionType))
            function = next((item for item in held if item.__code__ in self._originals), function)
        if not isinstance(function, FunctionType):
            kind = "a class" if isinstance(function, type) else "no function written in Python"
            raise BadReference(f"it is {kind}, so not every call can be caught. Name a Python function that calls it.")
        if function.__code__ not in self._originals:
            function.__code__ = self._stub(function.__code__)
        self._function = function
        self._owner = holder if isinstance(holder, type) else None
        self.caches = [
            layer.cache_clear for layer in layers if hasattr(layer, "cache_clear") and not hasattr(layer, "per_trial")
        ]

    def _defined_function(self) -> FunctionType | None:
        holders = gc.get_referrers(*self._originals) if self._originals else ()
        return next((holder for holder in reversed(holders) if isinstance(holder, FunctionType)), None)

    @property
    def function(self) -> Any:
        self._function = self._function or self._defined_function()
        assert self._function
        return self._function

    def overrides(self) -> Iterator[str]:
        """Subclasses whose own version of the method would run in place of the replaced one."""
        name = self._path.rpartition(".")[2]
        pending: list[type] = self._owner.__subclasses__() if self._owner else []
        while pending:
            subclass = pending.pop()
            pending += subclass.__subclasses__()
            code = getattr(list(_layers(getattr(subclass, name)))[-1], "__code__", None)
            inherited = inspect.getattr_static(subclass, name) is inspect.getattr_static(self._owner, name)
            if not inherited and not any(isinstance(item, _Handler) for item in getattr(code, "co_consts", ())):
                yield f"{subclass.__module__}:{subclass.__qualname__}.{name}"

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.function).parameters.values())

    @cached_property
    def _named(self) -> list[inspect.Parameter]:
        """The parameters that rules see: all but a method's `self`."""
        in_class = "." in self.function.__code__.co_qualname.rpartition("<locals>.")[2]
        bound = in_class and self._parameters and self._parameters[0].name in ("self", "cls")
        return self._parameters[1:] if bound else self._parameters

    def arguments(self, given: Data) -> Data:
        arguments: Data = {}
        for parameter in self._named:
            if parameter.kind is parameter.VAR_KEYWORD:
                arguments = given[parameter.name] | arguments
            else:
                arguments[parameter.name] = given[parameter.name]
        return plain(arguments)  # type: ignore[no-any-return]

    def attributes(self, given: Data) -> Data:
        """What the suite asks to see of the object whose method this is."""
        if not self._attributes:
            return {}
        if len(self._named) == len(self._parameters):
            raise AttributeError("its backend is no method")
        return {name: plain(read(given[self._parameters[0].name])) for name, read in self._attributes.items()}

    def signature(self) -> Signature:
        named = [parameter for parameter in self._named if parameter.kind is not parameter.VAR_KEYWORD]
        defaults = {p.name: plain(p.default) for p in named if p.default is not p.empty}
        return Signature(
            [*(parameter.name for parameter in named), *self._attributes],
            defaults,
            takes_any=len(named) < len(self._named),
            returns=returns.kind_of(returns.return_type(self.function)),
        )

    def call_original(self, given: Data) -> Any:
        function = self.function
        original = FunctionType(self._originals[function.__code__], function.__globals__, closure=function.__closure__)
        bound = inspect.BoundArguments(inspect.Signature(self._parameters), given)
        return original(*bound.args, **bound.kwargs)


class _Handler:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def __call__(self, given: Data) -> Any:
        return self._backend._handle(self._backend, given)


def _layers(outer: Any) -> Iterator[Any]:
    """The object, and each one that it wraps."""
    yield outer
    if inspect.ismethod(outer):
        yield from _layers(outer.__func__)
    elif not isinstance(outer, type) and hasattr(outer, "__wrapped__"):
        yield from _layers(outer.__wrapped__)
