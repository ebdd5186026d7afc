"""Telling a tool's data from the content blocks in which a result is handed to a model."""

from typing import Any

from trapline.importers.spans import text_of
from trapline.protocols.wire import content_text

TEXT_BLOCKS = frozenset({"text", "input_text", "output_text"})
_IMAGE_BLOCKS = ("image", "image_url", "input_image")
_TEXT_KEYS = frozenset({"type", "text", "id", "index", "cache_control"})
_IMAGE_KEYS = (_TEXT_KEYS - {"text"}) | {
    *("source", "image_url", "detail", "file_id", "data", "base64"),
    *("source_type", "mimeType", "mime_type", "media_type"),
}
# These are a block's own too, but the text that they hold would be lost.
_EXTRA_KEYS = ("annotations", "citations", "logprobs", "extras", "meta", "_meta")


def result_text(result: Any) -> str:
    """What a model reads of a tool's result. Data stays JSON; a list of content blocks gives its text."""
    if isinstance(result, str):
        return result
    if isinstance(result, list) and result and all(map(_is_block, result)):
        return content_text(result)
    return text_of(result)


def only_resembles_blocks(content: Any) -> bool:
    """Whether reading it as content blocks would drop some of its fields."""
    return any(
        isinstance(item, dict) and ("text" in item or item.get("type") in _IMAGE_BLOCKS) and not _is_block(item)
        for item in (content if isinstance(content, list) else [content])
    )


def _is_block(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    kind = str(block.get("type"))
    is_text = kind in TEXT_BLOCKS and isinstance(block.get("text"), str)
    unknown = block.keys() - (_TEXT_KEYS if is_text else _IMAGE_KEYS)
    return (is_text or kind in _IMAGE_BLOCKS) and all(key in _EXTRA_KEYS and not block[key] for key in unknown)
