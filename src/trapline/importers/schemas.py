"""The tools on offer to a model."""

from typing import Any

from trapline.importers.spans import first_text
from trapline.trace.events import ToolSpec
from trapline.trace.text import decoded

SCHEMA_FIELDS = ("parameters", "input_schema", "inputSchema", "parameters_json_schema", "parametersJsonSchema")


def tool_specs(definitions: Any) -> list[ToolSpec]:
    """Tool schemas as any provider, framework or convention lists them."""
    definitions = decoded(definitions)
    if isinstance(definitions, list):
        return [spec for definition in definitions for spec in tool_specs(definition)]
    if not isinstance(definitions, dict):
        return []
    for name in ("function", "custom", "toolSpec", "tools", "functionDeclarations", "function_declarations"):
        if definitions.get(name):
            return tool_specs(definitions[name])
    if not (name := first_text(definitions, "name")):
        return []
    schema = next((definitions[field] for field in SCHEMA_FIELDS if definitions.get(field)), None)
    return [ToolSpec(name, first_text(definitions, "description"), decoded(schema))]
