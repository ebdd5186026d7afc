"""How a CI job installs the user's project, and the Trapline that is installed here."""

import json
import os
import re
import shlex
import tomllib
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from trapline.errors import UsageError

# Given beside the project's requirements, this also answers any of them that asks for Trapline by its bare name.
_TRAPLINE = '"trapline @ $TRAPLINE_SOURCE"'
_BY_URL = re.compile(r"^\s*trapline\s*(\[[^]]*])?\s*@|^[^#\n]*#egg=trapline\b", re.IGNORECASE | re.MULTILINE)


def shell_path(path: Path, root: Path) -> str:
    """The path from the repository's root, as one word of a shell line in a workflow."""
    text = path.relative_to(root).as_posix()
    # The services expand these before any shell sees its quotes.
    if not text.isprintable() or "${{" in text or "$[[" in text:
        raise UsageError(f"{text!r} cannot be written safely in a workflow. Rename the folder.")
    return shlex.quote(f"./{text}" if text.startswith("-") else text)


def install_lines(suite: Path, root: Path) -> tuple[list[str], bool]:
    """Shell lines that fill $VIRTUAL_ENV, and whether a project was found: the nearest at or above the suite."""
    folders = [folder for folder in (suite, *suite.parents) if folder.is_relative_to(root)]
    for index, folder in enumerate(folders):
        project = _pyproject(folder)
        is_project = "project" in project or "build-system" in project
        # A member of a workspace has its lock further up.
        is_locked = (folder / "uv.lock").is_file() or (
            is_project and any("workspace" in _uv(up) and (up / "uv.lock").is_file() for up in folders[index:])
        )
        where = "" if folder == root else f" --directory {shell_path(folder, root)}"
        if is_locked:
            sync = f'UV_PROJECT_ENVIRONMENT="$VIRTUAL_ENV" uv sync{where} --locked --no-install-package trapline'
            return [sync, f"uv pip install {_TRAPLINE}"], True
        if (folder / "requirements.txt").is_file():
            what, listed = "-r requirements.txt", (folder / "requirements.txt").read_text("utf-8", "replace")
        elif is_project:
            what = "-e ." if "build-system" in project else "-r pyproject.toml"
            listed = "\n".join(project.get("project", {}).get("dependencies", ()))
        else:
            continue
        if _BY_URL.search(listed) or "trapline" in _uv(folder).get("sources", {}):
            # Two URLs for one package would conflict.
            return [f"uv pip install{where} {what}", f"uv pip install {_TRAPLINE}"], True
        return [f"uv pip install{where} {_TRAPLINE} {what}"], True
    return [f"uv pip install {_TRAPLINE}"], False


def _pyproject(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    try:
        return tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}
    except ValueError as error:
        raise UsageError(f"{path}: it cannot be read ({error}). Mend it, and try again.") from None


def _uv(folder: Path) -> dict[str, Any]:
    return dict(_pyproject(folder).get("tool", {}).get("uv", {}))


def trapline_source(root: Path) -> str | None:
    """Where this Trapline was installed from, if a CI job can get it there too and no credential is in it."""
    try:
        origin = json.loads(metadata.distribution("trapline").read_text("direct_url.json") or "{}")
        url = urlsplit(origin.get("url", ""))
    except (metadata.PackageNotFoundError, ValueError):
        return None
    vcs, source = origin.get("vcs_info"), None
    has_credential = url.query or url.password or (url.username and url.scheme != "ssh")
    if url.scheme == "file" and not vcs:
        path = Path(os.path.realpath(unquote(url.path)))
        source = f"./{path.relative_to(root).as_posix()}" if path.is_relative_to(root) else None
    elif url.scheme in ("https", "ssh") and not has_credential:
        source = f"{vcs['vcs']}+{url.geturl()}@{vcs['commit_id']}" if vcs else url.geturl()
        source += f"#subdirectory={origin['subdirectory']}" if origin.get("subdirectory") else ""
    return source if source and source.isprintable() and "$" not in source else None
