"""The workbench as a user has it: the real command, and a browser on a small laptop's screen."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from gridsift.app.server import create_app
from gridsift.cli.relay import command_line_front

PORT, TOKEN = 8722, "secret"


class Workbench:
    """Starts ``gridsift app`` on one folder. A script error, a dialog or a stray request fails."""

    def __init__(self, chromium, folder):
        self.chromium, self.folder, self.faults, self.closing = chromium, folder, [], ExitStack()

    def open(self, locale, **environment):
        command = [
            sys.executable,
            "-m",
            "gridsift",
            "app",
            "--port",
            "0",
            "--no-browser",
            "--quiet",
        ]
        # One core each, or the tests' own processes would crowd each other.
        environment = os.environ | {"LOKY_MAX_CPU_COUNT": "1", "GRIDSIFT_LANG": "en"} | environment
        server = subprocess.Popen(
            [*command, "--dir", self.folder], stdout=subprocess.PIPE, env=environment
        )
        self.closing.enter_context(server)
        self.closing.callback(server.kill)
        address = server.stdout.readline().decode().split()[-1]
        self.home = address.partition("?")[0]
        context = self.chromium.new_context(viewport={"width": 1366, "height": 650}, locale=locale)
        self.closing.callback(context.close)
        context.set_default_timeout(180_000)  # a first run compiles
        context.on("weberror", lambda error: self.faults.append(str(error.error)))
        context.on("dialog", lambda dialog: (self.faults.append(dialog.message), dialog.dismiss()))
        context.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        context.on(
            "request",
            lambda sent: sent.url.startswith((self.home, "data:")) or self.faults.append(sent.url),
        )
        page = context.new_page()
        page.goto(address)
        return page

    def close(self):
        self.closing.close()

    def folders(self):
        return sorted(path.name for path in self.folder.iterdir() if path.name[0] != ".")


@pytest.fixture
def workbench(chromium, tmp_path):
    bench = Workbench(chromium, tmp_path / "工作 folder")
    yield bench
    bench.close()
    assert bench.faults == []


@pytest.fixture
def root(tmp_path):
    return tmp_path / "bench"


@pytest.fixture
def stranger(root):
    """Flask's client, which does not have the token yet."""
    app = create_app(root, command_line_front(), PORT, TOKEN)
    app.config["SERVER_NAME"] = f"127.0.0.1:{PORT}"
    yield app.test_client()
    app.extensions["gridsift"].jobs.close()


@pytest.fixture
def client(stranger):
    assert stranger.get(f"/?token={TOKEN}").status_code == 200
    return stranger
