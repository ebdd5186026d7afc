"""A backend function as rules see it."""

from typing import Literal

from msgspec import Struct

from trapline.suite.model import Data


class Signature(Struct):
    """The parameters of a backend function, as its worker found them."""

    names: list[str]
    defaults: Data
    takes_any: bool
    returns: Literal["text", "data", "anything"] = "anything"


def attribute_name(path: str) -> str:
    """The argument that an attribute is seen as: `config._tenant` as `tenant`."""
    return path.rpartition(".")[2].lstrip("_")
