import os

import pytest

from helpers.model import Model
from helpers.project import Project


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test sees the developer's keys, endpoints or proxies, or writes into the checkout."""
    for name in list(os.environ):
        if name.upper().startswith(
            ("OPENAI_", "ANTHROPIC_", "AZURE_", "AWS_", "GOOGLE_", "GEMINI_", "ENFORCE_", "SUPPORT_")
        ) or name.upper().endswith("_PROXY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def safe_project(project, monkeypatch):
    """The sample with its policy on, so that it ships unless a test breaks something."""
    monkeypatch.setenv("ENFORCE_TENANT", "1")
    return project


@pytest.fixture
def model():
    server = Model()
    yield server
    server.close()
