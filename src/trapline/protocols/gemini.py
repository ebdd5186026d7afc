"""Gemini's generateContent, on the Developer API and on Vertex AI. Both take camelCase and snake_case alike."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import cache
from typing import Any

from trapline.protocols.attachments import attached_text
from trapline.protocols.gemini_pieces import with_calls_joined
from trapline.protocols.wire import Json, Route, Wire, content_text, drop_choice, keep_tools, proposal, set_or_drop
from trapline.trace.events import Finish, Message, ModelReply, Proposal
from trapline.trace.values import as_text, strings

_PATH = re.compile(
    r"(?:/v1\w*)?(?:/(?:projects|publishers)/.+)?/(?:models|tunedModels|endpoints)"
    r"/([^/:]+):(generateContent|streamGenerateContent)$"
)
_FILTERED = {"SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION"}
_FILTERED |= {"IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION"}
_WORDY_PARTS = ("executableCode", "codeExecutionResult", "toolResponse", "audioTranscription")
_DECLARATIONS = ("functionDeclarations", "function_declarations")
_SAMPLING = ("temperature", "topP", "topK", "seed", "maxOutputTokens", "thinkingConfig")


@cache
def _snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", name)


def _key(holder: Json, name: str) -> str:
    return snake if (snake := _snake_case(name)) in holder else name


def field(holder: Json, name: str) -> Any:
    return holder.get(_key(holder, name))


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


class Gemini(Wire):
    name = "gemini"
    path = ":generateContent"
    takes_seed = True
    pairs_by_name = True

    def route(self, path: str) -> Route | None:
        match = _PATH.search(path)
        return match and Route(self, match[0], match[1], streamed=match[2].startswith("stream"))

    def recognises(self, body: Json, headers: Mapping[str, str]) -> bool:
        return "contents" in body

    def history(self, body: Json) -> list[Any]:
        return [{**(field(body, "systemInstruction") or {}), "role": "system"}, *_listed(body["contents"])]

    def messages(self, item: Any) -> list[Message]:
        results, texts = [], []
        for part in _listed(item.get("parts")):
            if result := field(part, "functionResponse"):
                text = _result_text(result.get("response"))
                if attached := result.get("parts"):
                    text = content_text([text, *map(_part_text, attached)])
                results.append(Message("tool", text, result.get("name")))
            elif not part.get("thought"):
                texts.append(_part_text(part))
        role = item.get("role")
        text = content_text(texts)
        return [*results, Message("system" if role == "system" else "assistant" if role == "model" else "user", text)]

    def definitions(self, body: Json) -> list[Json]:
        return [item for tool in _listed(body.get("tools")) for item in field(tool, "functionDeclarations") or ()]

    def parameters(self, definition: Json) -> Any:
        return definition.get("parameters") or field(definition, "parametersJsonSchema")

    def remove_hosted_tools(self, body: Json) -> list[str]:
        tools = _listed(body.get("tools"))
        hosted = [name for tool in tools for name in tool if name not in _DECLARATIONS and tool[name] is not None]
        if hosted:
            definitions = self.definitions(body)
            keep_tools(body, [{"functionDeclarations": definitions}] if definitions else [])
        return hosted

    def rewrite_system_prompt(self, body: Json, change: Callable[[str], str]) -> None:
        text = self.messages(self.history(body)[0])[-1].text
        if text and (new := change(text)) != text:
            set_or_drop(body, _key(body, "systemInstruction"), new and {"parts": [{"text": new}]})

    def add_tool(self, body: Json, name: str) -> Json:
        definition: Json = {"name": name}
        if field(self.definitions(body)[0], "parametersJsonSchema"):
            definition["parametersJsonSchema"] = {}
        body["tools"] = [{"functionDeclarations": [*self.definitions(body), definition]}]
        return definition

    def redefine(self, definition: Json, description: str, parameters: Any) -> None:
        set_or_drop(definition, "description", description)
        key = _key(definition, "parametersJsonSchema")
        set_or_drop(definition, key if key in definition else "parameters", parameters)

    def remove_tools(self, body: Json, names: Collection[str]) -> None:
        kept = [definition for definition in self.definitions(body) if definition["name"] not in names]
        keep_tools(body, [{"functionDeclarations": kept}] if kept else [])
        drop_choice(body, _key(body, "toolConfig"), names)

    def set_sampling(self, body: Json, sampling: Json) -> None:
        settings = self.settings(body)
        for name in self.sampling(body).keys() - {"seed"}:
            del settings[_key(settings, name)]
        settings.update(sampling)

    def extend_system_prompt(self, body: Json, text: str) -> None:
        instruction = body.setdefault(_key(body, "systemInstruction"), {})
        instruction["parts"] = [*_listed(instruction.get("parts")), {"text": text}]

    def settings(self, body: Json) -> Json:
        return body.setdefault(_key(body, "generationConfig"), {})  # type: ignore[no-any-return]

    def sampling(self, body: Json) -> Json:
        settings = field(body, "generationConfig") or {}
        return {name: value for name in _SAMPLING if (value := field(settings, name)) is not None}

    def parse(self, reply: Json) -> ModelReply:
        blocked = field(field(reply, "promptFeedback") or {}, "blockReason") not in (None, "BLOCKED_REASON_UNSPECIFIED")
        candidates: list[Json] = (reply.get("candidates") or [{}]) if blocked else reply["candidates"]
        parts = [[*((candidate.get("content") or {}).get("parts") or ())] for candidate in candidates]
        return ModelReply(
            id=field(reply, "responseId") or "",
            model=field(reply, "modelVersion") or "",
            text="".join(part.get("text") or "" for part in parts[0] if not part.get("thought")),
            reasoning="".join(part.get("text") or "" for part in parts[0] if part.get("thought")),
            proposals=[call for listed in parts for part in listed if (call := _proposal(part))],
            finish="filtered" if blocked else _finish(field(candidates[0], "finishReason")),
            tokens=field(field(reply, "usageMetadata") or {}, "totalTokenCount") or 0,
        )

    def join(self, events: list[Json]) -> Json:
        reply: Json = {}
        candidates: dict[int, Json] = {}
        for event in events:
            reply |= event
            for piece in event.get("candidates") or ():
                whole = candidates.setdefault(piece.get("index", 0), {"content": {"parts": []}, "finishReason": "cut"})
                whole["content"]["parts"] += (piece.get("content") or {}).get("parts") or ()
                whole["finishReason"] = piece.get("finishReason") or whole["finishReason"]
        for whole in candidates.values():
            whole["content"]["parts"] = with_calls_joined(whole["content"]["parts"])
        return {**reply, "candidates": [candidates[index] for index in sorted(candidates)]}

    def is_talk(self, event: Json) -> bool:
        return not event.get("error") and all(
            not piece.get("finishReason")
            and all(part.keys() <= {"text", "thought", "thoughtSignature"} for part in piece["content"]["parts"])
            for piece in event["candidates"]
        )

    def render(self, reply: ModelReply) -> Json:
        parts: list[Json] = [{"text": reply.text}] if reply.text or not reply.proposals else []
        parts += [{"functionCall": {"name": call.tool, "args": call.args}} for call in reply.proposals]
        reason = {"length": "MAX_TOKENS", "filtered": "SAFETY"}.get(reply.finish, "STOP")
        return {
            "responseId": reply.id,
            "modelVersion": reply.model,
            "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": reason}],
            "usageMetadata": {
                "promptTokenCount": 0,
                "candidatesTokenCount": reply.tokens,
                "totalTokenCount": reply.tokens,
            },
        }

    def split(self, reply: Json) -> Iterator[Json]:
        yield reply


def _part_text(part: Json) -> str:
    if part.get("text") is not None:
        return content_text(part["text"])
    if "functionCall" in part:
        return ""
    if file := field(part, "inlineData") or field(part, "fileData"):
        return content_text([field(file, "displayName"), attached_text(file.get("data"))])
    return "\n".join(strings([field(part, name) for name in _WORDY_PARTS]))


def _proposal(part: Json) -> Proposal | None:
    if (call := field(part, "functionCall")) is not None:
        return proposal(call["name"], call["name"], call.get("args"))
    if "text" in part and len(part) == 1:
        return None
    # The provider has run these. Cached content can hold tools that the request does not show.
    if code := field(part, "executableCode"):
        return proposal("code_execution", "code_execution", code)
    if call := field(part, "toolCall"):
        name = field(call, "toolName") or field(call, "toolType") or "toolCall"
        return proposal(name, name, call.get("args"))
    return None


def _result_text(response: Any) -> str:
    """A result must be an object here, so clients wrap text in one; `denied_when` is to see the text itself."""
    if isinstance(response, dict) and response.keys() <= {"result", "output", "content", "error"}:
        texts = list(strings(response))
        if list(response.values()) == texts:
            return "\n".join(texts)
    return as_text(response)


def _finish(reason: str | None) -> Finish:
    if reason in (None, "STOP"):
        return "stop"
    return "filtered" if reason in _FILTERED else "cut" if reason == "cut" else "length"
