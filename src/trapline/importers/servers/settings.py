"""A server's address and keys, from options and the environment."""

import os
from urllib.parse import urlsplit

from trapline.errors import UsageError


def setting(*variables: str) -> str | None:
    """The first of these that is set. Quotes are dropped, since `docker --env-file` keeps them."""
    values = (os.environ.get(variable, "").strip().strip("\"'") for variable in variables)
    return next(filter(None, values), None)


def key(*variables: str) -> str:
    value = setting(*variables)
    if value is None:
        raise UsageError(f"{variables[0]} is not set. Set it to a key from the server's settings page.")
    check_header(value, variables[0])
    return value


def check_header(value: str, variable: str) -> None:
    # The HTTP library would refuse it too, in an error that quotes the key.
    if not (value.isascii() and value.isprintable()):
        raise UsageError(f"{variable} holds a line break or another character that no key has. Set it again.")


def base_url(vendor: str, url: str | None, *variables: str) -> str:
    """The address that the user named. There is no default: the clients' own are the vendors' clouds."""
    place = "--url" if url else next((variable for variable in variables if setting(variable)), None)
    url = url or setting(*variables)
    if not url:
        raise UsageError(f"No {vendor} server is named. Pass --url, or set {variables[0]}.")
    # These errors do not quote the address, which may hold a password.
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise UsageError(f"{place} is not an address. Give one like https://{vendor.lower()}.example.com.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise UsageError(f"{place} holds a user, a query or a fragment. Remove it: keys come from the environment.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
