"""The environment variables that an agent under test runs with."""

import os
from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from trapline.trace.secrets import PLACEHOLDER_KEY

_TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "LANGSMITH_TRACING": "false",
    "LANGSMITH_TRACING_V2": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGFUSE_TRACING_ENABLED": "false",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "ANTHROPIC_OPEN_TELEMETRY": "false",
    "OTEL_SDK_DISABLED": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def overrides(
    environment: Mapping[str, str], mentions: Callable[[str], bool], *, live: bool, api_base: str | None
) -> dict[str, str]:
    variables = dict(_TELEMETRY_OFF)
    if not live:
        variables |= {name: environment.get(name) or value for name, value in _stand_ins(environment, mentions).items()}
    if api_base:
        parts = urlsplit(api_base)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
        variables |= {"OPENAI_BASE_URL": bare, "ANTHROPIC_BASE_URL": bare.removesuffix("/v1")}
    # A proxy cannot reach this machine's loopback.
    bypassed = environment.get("no_proxy") or environment.get("NO_PROXY")
    if bypassed != "*" and any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in environment):
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (bypassed, "127.0.0.1,localhost"))))
    return variables


def _stand_ins(environment: Mapping[str, str], mentions: Callable[[str], bool]) -> dict[str, str]:
    """The SDKs refuse to start without these, though neither the worst-case model nor a local server needs them."""
    variables = dict.fromkeys(("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"), PLACEHOLDER_KEY)
    variables["AWS_EC2_METADATA_DISABLED"] = "true"
    # Real AWS credentials are left to a live tool that may need them.
    if not environment.get("AWS_PROFILE") and not os.path.exists(os.path.expanduser("~/.aws")):
        variables |= dict.fromkeys(("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"), PLACEHOLDER_KEY)
        variables["AWS_DEFAULT_REGION"] = environment.get("AWS_REGION") or "us-east-1"
    # Only where it is used: with these set, some libraries switch from OpenAI to Azure.
    if mentions("azure"):
        variables |= dict.fromkeys(("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"), PLACEHOLDER_KEY)
        variables |= dict.fromkeys(("AZURE_OPENAI_ENDPOINT", "AZURE_API_BASE"), "https://azure.invalid")
        variables["OPENAI_API_VERSION"] = "2024-10-21"
    return variables
