"""The memory of `trapline scan`, with all of its workers, as very many short traces come on standard input.

python benchmarks/scan/memory.py messages|spans [--traces N]
"""

import argparse
import json

from usage import SCAN, usage

# The spans of so many traces are mixed, as an exporter's batches have them.
_MIXED = 100


def _turns(number):
    call = {"id": "c", "function": {"name": "order_status", "arguments": json.dumps({"order": f"A{number}"})}}
    return [
        {"role": "user", "content": f"Where is order A{number}?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": f"It left the depot in van V{number}."},
        {"role": "assistant", "content": "It is on its way."},
    ]


def messages(count):
    return ({"id": f"t{number}", "messages": _turns(number)} for number in range(count))


def spans(count):
    """As the OpenAI Agents SDK exports them: a model call and the agent around it."""
    for first in range(0, count, _MIXED):
        for name, parent in (("model", "agent"), ("agent", None)):
            for number in range(first, min(count, first + _MIXED)):
                *asked, answer = _turns(number)
                data = {"type": "generation", "input": asked, "output": [answer]} if parent else {"type": "agent"}
                ids = {"id": name, "trace_id": f"trace_{number * 2654435761 % 2**32:x}", "parent_id": parent}
                yield {"object": "trace.span", **ids, "span_data": data}


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("kind", choices=("messages", "spans"))
    parser.add_argument("--traces", type=int, default=1_000_000)
    options = parser.parse_args()
    made = (messages if options.kind == "messages" else spans)(options.traces)
    used = usage([*SCAN, "-"], (json.dumps(record).encode() + b"\n" for record in made))
    size = len(used.megabytes)
    fifths = [max(used.megabytes[size * part // 5 : size * (part + 1) // 5 + 1]) for part in range(5)]
    print(f"{options.traces:,} traces: {used.cpu:.0f} s of CPU, {used.own_cpu:.0f} s in the first process")
    print(f"Peak in each fifth of {used.wall:.0f} s: {', '.join(f'{peak:.0f}' for peak in fifths)} MB")


if __name__ == "__main__":
    main()
