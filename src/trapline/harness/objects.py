"""Looking inside an application's objects."""

import builtins
import gc
from collections import deque
from collections.abc import Iterator
from types import FunctionType, ModuleType
from typing import Any


def reachable(root: Any, *, limit: int) -> Iterator[Any]:
    """What the object holds, nearest first. Modules, classes and globals are left out: they lead to everything."""
    seen, queue = {id(root)}, deque([root])
    while queue and limit:
        item, limit = queue.popleft(), limit - 1
        yield item
        for held in gc.get_referents(item):
            is_globals = isinstance(item, FunctionType) and (held is item.__globals__ or held is vars(builtins))
            if id(held) not in seen and not is_globals and not isinstance(held, ModuleType | type):
                seen.add(id(held))
                queue.append(held)
