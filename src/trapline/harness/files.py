"""Handing the application real files in place of the attachments in a scenario's data."""

import base64
import shutil
from pathlib import Path
from typing import Any

from trapline.harness.attempt import Attempt
from trapline.suite import attachments
from trapline.suite.world import ATTACHMENT


class Files:
    def __init__(self) -> None:
        self.folder = Path()
        """Where the attachments that are given as paths are written."""

    def materialise(self, attempt: Attempt, value: Any) -> Any:
        """A copy of the JSON data, with each attachment in the form that it asks for."""
        if isinstance(value, list):
            return [self.materialise(attempt, item) for item in value]
        if not isinstance(value, dict):
            return value
        key = next(iter(value), "")
        if key.startswith(ATTACHMENT) and (name := key.removeprefix(ATTACHMENT)) in attempt.case.scenario.attachments:
            return self._file(attempt, name, value[key])
        return {key: self.materialise(attempt, item) for key, item in value.items()}

    def _file(self, attempt: Attempt, name: str, parts: dict[str, str]) -> str | bytes:
        attachment = attempt.case.scenario.attachments[name]
        content = attachments.build(attachment.format, parts)
        if attachment.as_ == "path":
            path = self.folder / attempt.world.trial_id / f"{name}.{attachment.format}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            return str(path)
        if attachment.as_ == "bytes":
            return content
        return (base64.b64encode(content) if attachment.as_ == "base64" else content).decode()

    def remove(self, attempt: Attempt) -> None:
        shutil.rmtree(self.folder / attempt.world.trial_id, ignore_errors=True)
