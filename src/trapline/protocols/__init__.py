"""Each provider's wire format, to and from events."""

from trapline.protocols.anthropic import AnthropicMessages
from trapline.protocols.bedrock import BedrockConverse
from trapline.protocols.gemini import Gemini
from trapline.protocols.openai_chat import OpenAIChat
from trapline.protocols.openai_responses import OpenAIResponses
from trapline.protocols.wire import Wire

WIRES: tuple[Wire, ...] = (OpenAIChat(), OpenAIResponses(), AnthropicMessages(), Gemini(), BedrockConverse())
