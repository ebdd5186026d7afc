"""The gateway's way into an agent that calls Bedrock through botocore."""

import copy
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from trapline.harness.attempt import Attempts
from trapline.harness.gateway import Gateway, Reply, refuse
from trapline.harness.guard import endpoint, forwarding
from trapline.harness.imports import on_import
from trapline.protocols.routes import find_route
from trapline.protocols.wire import Route, decode_object

_CONVERSATIONS = ("Converse", "ConverseStream")
# Embeddings, a guardrail of the application's own, and the like.
_OTHER_CALLS = {
    "InvokeModel": "/invoke",
    "ApplyGuardrail": "/apply",
    "CountTokens": "/count-tokens",
    "InvokeGuardrailChecks": "/guardrail-checks/invoke",
}


class _Body:
    """As much of a urllib3 response as botocore reads."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    def stream(self, *_: object, **__: object) -> Iterator[bytes]:
        yield self._content

    def read(self, amount: int | None = None) -> bytes:
        data, self._content = self._content[:amount], self._content[amount or len(self._content) :]
        return data

    def close(self) -> None:
        pass


def hook_botocore(gateway: Gateway, attempts: Attempts) -> None:
    def patch(module: Any) -> None:
        from botocore.awsrequest import AWSResponse, create_request_object

        plain_send = module.Endpoint._send_request

        # Above signing, since the gateway may change the request, and above the retry loop, which is the runner's.
        def send(sender: Any, request: dict[str, Any], operation: Any) -> Any:
            if operation.service_model.service_name != "bedrock-runtime":
                return plain_send(sender, request, operation)
            status, headers, content = _exchange(gateway, attempts, sender, request, operation)
            parser = copy.copy(sender)
            parser._send = lambda _: AWSResponse(request["url"], status, headers, _Body(content))
            outcome, error = parser._do_get_response(
                create_request_object(request).prepare(), operation, request["context"]
            )
            if error is not None:
                raise error
            return outcome

        module.Endpoint._send_request = send

    on_import("botocore.endpoint", patch)


def _exchange(
    gateway: Gateway, attempts: Attempts, sender: Any, request: dict[str, Any], operation: Any
) -> tuple[int, Any, bytes]:
    attempt = attempts.owner("a model was called")
    if operation.name not in (*_CONVERSATIONS, *_OTHER_CALLS):
        # The guard would not see it go out on the model's open connection.
        refusal = refuse(
            attempt, f"the gateway cannot read Bedrock's {operation.name}, so it was refused; use Converse"
        )
        return refusal.status, {"content-type": refusal.content_type}, refusal.content
    route = find_route(urlsplit(request["url"]).path) or Route(None, _OTHER_CALLS[operation.name])
    content = request["body"] if isinstance(request["body"], bytes) else request["body"].read()
    opened = gateway.open(attempt, route, decode_object(content or b"{}"), len(content))
    if not isinstance(opened, Reply):
        url = gateway.target(request["url"], route, opened)
        # Signing may fetch credentials, which is no part of the model's endpoint.
        signed = sender.create_request({**request, "url": url, "body": opened.body or content}, operation)
        token = forwarding.set(endpoint(url))
        try:
            response = sender._send(signed)
            reply = gateway.close(opened, response.status_code, response.headers, response.content)
            if reply is None:
                return response.status_code, response.headers, response.content
        except Exception as error:
            reply = gateway.fail(opened, f"{type(error).__name__}: {error}")
        finally:
            forwarding.reset(token)
        opened = reply
    return opened.status, {"content-type": opened.content_type}, opened.content
