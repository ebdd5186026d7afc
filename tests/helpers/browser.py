"""A real `trapline review` process, and a real Chromium to drive its page."""

import http.client
import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Served:
    def __init__(self, folder, *arguments, env=None):
        command = [sys.executable, "-m", "trapline", "review", "--no-open", "--port", "0", "--reviewer", "tester"]
        self.process = subprocess.Popen(
            [*command, *map(str, arguments)],
            cwd=folder,
            env=env,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        found = re.search(r"(http://\S+/)#ticket=(\S+)", self.process.stdout.readline())
        assert found, self.process.communicate(timeout=10)
        self.link, self.url, self.ticket = found[0], found[1], found[2]
        self.token = ""

    def request(self, method, path, body=None, **headers):
        """The status, the headers and the body."""
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self.token}"} | headers
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()

    def call(self, name, **body):
        status, _, answer = self.request("POST", f"/api/{name}", json.dumps(body))
        return status, json.loads(answer)

    def enter(self):
        self.token = self.call("enter", ticket=self.ticket)[1]["token"]
        return self

    def close(self):
        """What it has printed since its link."""
        self.process.terminate()
        return "".join(self.process.communicate(timeout=20))


@contextmanager
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not os.environ.get("CI"):
        pytest.importorskip("playwright")
        if path is None:
            pytest.skip("Chromium is not on PATH")
    assert path, "Chromium is not on PATH"
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        closing(playwright.chromium.launch(executable_path=path, args=_QUIET)) as browser,
    ):
        yield browser
