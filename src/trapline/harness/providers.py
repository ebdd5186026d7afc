"""What particular provider SDKs need before the gateway can see them, or before they run with no credentials."""

import functools
import inspect
from typing import Any

from trapline.harness.imports import on_import
from trapline.trace.secrets import PLACEHOLDER_KEY

_MODEL_SCOPES = ("cognitiveservices.azure.", "ai.azure.")
_NEVER = 2**31 - 1


def prepare_sdks(*, offline: bool) -> None:
    """`offline` means that no request goes to a provider, so none needs a real token."""
    # With aiohttp installed, its async client would use that and not httpx.
    on_import("google.genai._api_client", lambda module: setattr(module, "has_aiohttp", False))
    if offline:
        on_import("google.genai._api_client", _google_credentials)
        on_import("openai.lib.azure", _azure_clients)
        on_import("azure.identity", _azure_credentials)
        on_import("azure.identity.aio", _azure_credentials)


def _google_credentials(module: Any) -> None:
    from google.oauth2.credentials import Credentials

    module.load_auth = lambda *, project: (Credentials(PLACEHOLDER_KEY), project or "trapline")
    module.refresh_auth = lambda credentials: setattr(credentials, "token", PLACEHOLDER_KEY)


def _azure_clients(module: Any) -> None:
    async def no_token(_client: object) -> str:
        return PLACEHOLDER_KEY

    module.AzureOpenAI._get_azure_ad_token = lambda _client: PLACEHOLDER_KEY
    module.AsyncAzureOpenAI._get_azure_ad_token = no_token


def _azure_credentials(module: Any) -> None:
    """Only for the models' own scope: a live tool may need a real token for another."""
    from azure.core.credentials import AccessToken, AccessTokenInfo

    def stand_in(original: Any, kind: Any) -> Any:
        async def given(token: Any) -> Any:
            return token

        @functools.wraps(original)
        def get_token(credential: Any, *scopes: str, **options: Any) -> Any:
            if not any(host in scope for scope in scopes for host in _MODEL_SCOPES):
                return original(credential, *scopes, **options)
            token = kind(PLACEHOLDER_KEY, _NEVER)
            return given(token) if module.__name__.endswith(".aio") else token

        return get_token

    for credential in filter(inspect.isclass, vars(module).values()):
        for method, kind in (("get_token", AccessToken), ("get_token_info", AccessTokenInfo)):
            if hasattr(credential, method):
                setattr(credential, method, stand_in(getattr(credential, method), kind))
