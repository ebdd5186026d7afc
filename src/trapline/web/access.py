"""Who may use the page.

The link holds a ticket that works once, after `#`, which browsers send to no server. The page trades it for a token,
and sends that in a header. A cookie would also go to every other port of this machine.
"""

import hmac
import ipaddress
import secrets
import socket
from urllib.parse import urlsplit

from trapline.hosts import is_loopback

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def is_everywhere(host: str) -> bool:
    return not host or bool((address := _address(host)) and address.is_unspecified)


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


class Access:
    def __init__(self, host: str) -> None:
        self._host = host.lower()
        self._token, self.ticket = secrets.token_urlsafe(32), secrets.token_urlsafe(24)

    def knows_host(self, header: str) -> bool:
        """Another site can point a name of its own at this machine. The port is free, for the sake of tunnels."""
        try:
            name = urlsplit(f"//{header}").hostname or ""
        except ValueError:
            return False
        if not name or "@" in header:
            return False
        if is_everywhere(self._host) and (_address(name) or name == socket.gethostname().lower()):
            return True
        return is_loopback(name) or name == self._host

    def knows_origin(self, origin: str | None, host: str) -> bool:
        return origin in (None, f"http://{host}", f"https://{host}")

    def redeem(self, ticket: str) -> str | None:
        if not _same(ticket, self.ticket):
            return None
        self.ticket = secrets.token_urlsafe(24)
        return self._token

    def admits(self, authorization: str) -> bool:
        return _same(authorization, f"Bearer {self._token}")
