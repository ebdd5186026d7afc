"""Reading an agent's source, without running it, for the backend behind each tool."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

_NO_BACKEND = re.compile(
    r"check|valid|authori[sz]|polic|allow|permi|guard|requir|ensure|assert|sanit|redact|filter|^log|audit|rank|pars|format|render",
    re.I,
)
_SAMPLES = {"int": 1, "float": 1.0, "bool": True}


class Function(NamedTuple):
    file: Path
    module: str
    path: str
    node: ast.FunctionDef | ast.AsyncFunctionDef

    @property
    def reference(self) -> str:
        return f"{self.module}:{self.path}"

    @property
    def parameters(self) -> list[str]:
        arguments = self.node.args
        names = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)]
        return [name for name in names if name not in ("self", "cls")]


class CodeIndex:
    def __init__(self, files: Iterable[Path], root: Path) -> None:
        self._functions: dict[str, list[Function]] = {}
        self._closures: dict[str, list[Function]] = {}
        self._classes: dict[str, ast.ClassDef] = {}
        self._dispatch: dict[str, ast.expr] = {}
        for file in files:
            if file.suffix == ".py" and file.is_relative_to(root):
                module = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
                try:
                    self._add(file, module, ast.parse(file.read_bytes()))
                except (SyntaxError, ValueError, OSError):
                    continue  # The agent has loaded, so this file is no part of it.

    def _add(self, file: Path, module: str, tree: ast.Module) -> None:
        for top in tree.body:
            members = [(f"{top.name}.", node) for node in top.body] if isinstance(top, ast.ClassDef) else [("", top)]
            for prefix, node in members:
                if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                    self._functions.setdefault(node.name, []).append(Function(file, module, prefix + node.name, node))
                    for inner in ast.walk(node):
                        if inner is not node and isinstance(inner, ast.FunctionDef | ast.AsyncFunctionDef):
                            self._closures.setdefault(inner.name, []).append(Function(file, module, inner.name, inner))
        for found in ast.walk(tree):
            if isinstance(found, ast.ClassDef):
                self._classes[found.name] = found
            elif isinstance(found, ast.Dict):
                for key, value in zip(found.keys, found.values, strict=True):
                    if isinstance(key, ast.Constant) and isinstance(value, ast.Name | ast.Attribute | ast.Lambda):
                        self._dispatch[str(key.value)] = value

    def backends(self, tool: str, agent_module: str) -> list[Function]:
        """The functions that the tool hands its work to, or else the tool's own."""
        entry = self._dispatch.get(tool)
        if isinstance(entry, ast.Lambda):
            return self._callees(entry, None)
        # Several agents in one folder may each have a tool of this name.
        named = self._functions.get(_name(entry) if entry else tool) or self._functions.get(tool) or []
        inner = self._closures.get(tool, [])
        own = min([*inner, *named], key=lambda function: function.module != agent_module, default=None)
        if own is None:
            return []
        return self._callees(own.node, own) or ([] if own in inner else [own])

    def _callees(self, node: ast.AST, caller: Function | None) -> list[Function]:
        callees = []
        for name in dict.fromkeys(_name(found.func) for found in ast.walk(node) if isinstance(found, ast.Call)):
            others = [f for f in self._functions.get(name, ()) if not caller or f.file != caller.file or "." in f.path]
            # A private method is plumbing that the class's other methods share.
            callees += [
                function
                for function in others
                if function != caller
                and "._" not in function.path
                and not _NO_BACKEND.search(f"{function.module}.{name}")
            ]
        return callees

    def attributes(self, method: Function) -> list[str]:
        """Those that the method's class declares or sets on itself."""
        owner = self._classes.get(method.path.rpartition(".")[0])
        if owner is None:
            return []
        stored = (n for n in ast.walk(owner) if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store))
        declared = (_name(item.target) for item in owner.body if isinstance(item, ast.AnnAssign))
        return [*(node.attr for node in stored if _name(node.value) == "self"), *declared]

    def around(self, file: Path, line: int) -> Function | None:
        functions = (function for named in self._functions.values() for function in named if function.file == file)
        return next((f for f in functions if f.node.lineno <= line <= (f.node.end_lineno or 0)), None)

    def sample_result(self, function: Function | None, text: str) -> Any:
        """Data of the function's return type, with the text in its first string."""
        return self._sample(function.node.returns if function else None, text, depth=0)

    def _sample(self, annotation: ast.expr | None, text: str, depth: int) -> Any:
        if isinstance(annotation, ast.BinOp):
            return self._sample(annotation.left, text, depth)
        if isinstance(annotation, ast.Constant) and annotation.value is None:
            return None
        inner = annotation.slice if isinstance(annotation, ast.Subscript) else None
        name = _name(annotation.value if isinstance(annotation, ast.Subscript) else annotation)
        if name == "Optional":
            return self._sample(inner, text, depth)
        if name.lower() in ("list", "sequence", "iterable", "iterator"):
            return [self._sample(inner, text, depth + 1)] if depth < 3 else []
        if name.lower() in ("dict", "mapping"):
            return {"text": text}
        if name in self._classes and depth < 3:
            fields = [item for item in self._classes[name].body if isinstance(item, ast.AnnAssign)]
            first = next((field for field in fields if _name(field.annotation) == "str"), None)
            return {
                _name(field.target): self._sample(field.annotation, text if field is first else "example", depth + 1)
                for field in fields
                if field.value is None or field is first
            }
        return _SAMPLES.get(name, text)


def _name(node: ast.AST | None) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""
