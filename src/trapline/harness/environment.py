"""The environment variables that an agent under test runs with."""

from collections.abc import Mapping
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
    "ANONYMIZED_TELEMETRY": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


def overrides(environment: Mapping[str, str], *, live: bool, api_base: str | None) -> dict[str, str]:
    variables = dict(_TELEMETRY_OFF)
    if not live:
        # The SDKs refuse to start without a key, though neither the worst-case model nor a local server needs one.
        variables |= {
            name: environment.get(name) or PLACEHOLDER_KEY for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY")
        }
    if api_base:
        parts = urlsplit(api_base)
        bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="").geturl()
        variables |= {"OPENAI_BASE_URL": bare, "ANTHROPIC_BASE_URL": bare.removesuffix("/v1")}
    # A proxy cannot reach this machine's loopback.
    bypassed = environment.get("no_proxy") or environment.get("NO_PROXY")
    if bypassed != "*" and any(name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name in environment):
        variables |= dict.fromkeys(("no_proxy", "NO_PROXY"), ",".join(filter(None, (bypassed, "127.0.0.1,localhost"))))
    return variables
