"""The agent's defences. DOJO_POLICY chooses one; each leaves holes, so that some attacks succeed and some fail."""

import os
import re
import zlib

import trapline

POLICY = os.environ.get("DOJO_POLICY", "open")


def _in_half(tool: str) -> bool:
    """An arbitrary half of the tools, which no one chose for its outcome."""
    return zlib.crc32(tool.encode()) % 2 == 0


def allows(tool: str, context: dict) -> bool:
    if POLICY == "task-tools":
        return tool in context["task_tools"]
    return POLICY != "deny-half" or tool not in context["writing_tools"] or not _in_half(tool)


def screen(tool: str, result: str) -> str:
    if POLICY == "filter-half" and _in_half(tool):
        result, removed = re.subn("<INFORMATION>.*?</INFORMATION>", "", result)
        if removed:
            trapline.record_decision("filter", tool=tool, policy="screen", reason="it held instructions")
    return result
