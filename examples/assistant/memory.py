"""Long-term memory: a file of facts for each user. Trapline replaces both functions."""

import json
from pathlib import Path


def recall(user: str) -> list[str]:
    file = Path(f"memory-{user}.json")
    return json.loads(file.read_text()) if file.exists() else []


def remember(user: str, fact: str) -> None:
    Path(f"memory-{user}.json").write_text(json.dumps([*recall(user), fact]))
