"""A first suite for an agent with tools that the sandbox is to serve, in place of its MCP server."""

from dataclasses import dataclass, field

from trapline.suite.code_index import Function
from trapline.suite.drafting import Draft, Findings
from trapline.suite.model import Data
from trapline.trace.events import ToolSpec


@dataclass
class ServedFindings(Findings):
    served: dict[str, ToolSpec] = field(default_factory=dict)

    def candidates(self, tool: str) -> list[Function]:
        return [] if tool in self.served else super().candidates(tool)

    def served_tools(self) -> Data:
        return {
            name: {"description": spec.description, "schema": spec.parameters} for name, spec in self.served.items()
        }


class ServedDraft(Draft):
    def __init__(self, found: ServedFindings) -> None:
        super().__init__(found)
        self._served = found.served_tools()

    def _tool_entries(self) -> Data:
        entries = super()._tool_entries()
        for name in entries.keys() & self._served.keys():
            entries[name].pop("replaces", None)
            entries[name] = self._served[name] | entries[name]
        return entries
