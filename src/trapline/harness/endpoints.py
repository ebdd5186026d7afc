"""The variables from which the providers' SDKs take their endpoints, for agents outside this process."""

from collections.abc import Mapping

# By variable, the provider and the part of the path that the value includes.
_VARIABLES = {
    "OPENAI_BASE_URL": ("openai", "/v1"),
    "OPENAI_API_BASE": ("openai", "/v1"),
    "ANTHROPIC_BASE_URL": ("anthropic", ""),
    "ANTHROPIC_API_URL": ("anthropic", ""),
    "ANTHROPIC_API_BASE": ("anthropic", ""),
    "AZURE_OPENAI_ENDPOINT": ("azure", ""),
    "AZURE_API_BASE": ("azure", ""),
    "GOOGLE_GEMINI_BASE_URL": ("gemini", ""),
    "GEMINI_API_BASE": ("gemini", "/v1beta"),
    "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": ("bedrock", ""),
    "AWS_BEDROCK_RUNTIME_ENDPOINT": ("bedrock", ""),
}
_EXAMPLES = {
    "openai": "OPENAI_BASE_URL=https://api.openai.com/v1",
    "anthropic": "ANTHROPIC_BASE_URL=https://api.anthropic.com",
    "azure": "AZURE_OPENAI_ENDPOINT=https://RESOURCE.openai.azure.com",
    "gemini": "GOOGLE_GEMINI_BASE_URL=https://generativelanguage.googleapis.com",
    "bedrock": "AWS_ENDPOINT_URL_BEDROCK_RUNTIME=https://bedrock-runtime.REGION.amazonaws.com",
}
PROVIDERS = tuple(_EXAMPLES)


def pointing_at(url: str) -> dict[str, str]:
    return {name: f"{url}/{provider}{included}" for name, (provider, included) in _VARIABLES.items()}


def upstream(provider: str, path: str, environment: Mapping[str, str]) -> str:
    """Where a request is forwarded to. There is no default: the agent's key may be meant for a private endpoint."""
    urls = {
        name: value.rstrip("/") + path.removeprefix(included)
        for name, (owner, included) in _VARIABLES.items()
        if owner == provider and (value := environment.get(name)) and not value.endswith(".invalid")
    }
    if not urls:
        raise LookupError(f"nothing says where the model's calls go; set a variable such as {_EXAMPLES[provider]}")
    if len(set(urls.values())) > 1:
        raise LookupError(f"{' and '.join(urls)} name different endpoints; unset one")
    return urls.popitem()[1]
