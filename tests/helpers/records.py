"""Messages, model calls, spans and logs, written in a few characters each."""

import json


def user(text):
    return {"role": "user", "content": text}


def says(content):
    return {"role": "assistant", "content": content}


def asks(call_id, tool, args, text=None):
    call = {"id": call_id, "type": "function", "function": {"name": tool, "arguments": json.dumps(args)}}
    return says(text) | {"tool_calls": [call]}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


def logged_call(messages, reply, **fields):
    return {"request": {"messages": messages}, "response": {"choices": [{"message": reply}]}, **fields}


def span(name, start, attributes, trace="t", parent="root"):
    texts = {key: value if isinstance(value, str) else json.dumps(value) for key, value in attributes.items()}
    return {
        "traceId": trace,
        "spanId": name,
        "parentSpanId": parent,
        "name": "span",
        "startTimeUnixNano": str(int((1e9 + start) * 1e9)),
        "endTimeUnixNano": str(int((1e9 + start + 0.5) * 1e9)),
        "attributes": [{"key": key, "value": {"stringValue": text}} for key, text in texts.items()],
    }


def model_span(start, heard, said, operation="chat", more=None, **where):
    content = {"gen_ai.input.messages": heard, "gen_ai.output.messages": said}
    return span(f"{operation}{start}", start, {"gen_ai.operation.name": operation, **content, **(more or {})}, **where)


def tool_span(start, tool, args, returned, call_id="", **where):
    about = {"name": tool, "call.id": call_id, "call.arguments": args, "call.result": returned}
    attributes = {f"gen_ai.tool.{key}": value for key, value in about.items()}
    return span(f"tool{start}", start, {"gen_ai.operation.name": "execute_tool", **attributes}, **where)


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def message_logs(trace, name, heard, reply):
    bodies = [*((f"gen_ai.{item['role']}.message", item) for item in heard), ("gen_ai.choice", {"message": reply})]
    ids = {"traceId": trace, "spanId": name}
    return [
        ids | {"timeUnixNano": str(time), "eventName": event, "body": {"stringValue": json.dumps(body)}}
        for time, (event, body) in enumerate(bodies, 1)
    ]


def log_export(*logs):
    return {"resourceLogs": [{"scopeLogs": [{"logRecords": list(logs)}]}]}
