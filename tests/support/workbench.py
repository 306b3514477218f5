"""A real `catalode serve`, and a watched tab on it."""

import subprocess
import sys
from contextlib import contextmanager

PATIENCE_MS = 60_000
MARKUP = "</script><img src=x onerror='console.error(1)'><b>{{7*7}}</b>"
"""A cell that would raise a console error if a page took it for HTML."""


class Server:
    def __init__(self, path, *options):
        self.path, self.log = path, path.with_name("server.log")
        start = [sys.executable, "-c", "from catalode.cli import main; main()", "--db", str(path)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*start, "serve", "--port", "0", "--no-browser", *map(str, options)],
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                cwd=path.parent,
            )
        self.address = self.process.stdout.readline().strip()
        assert self.address, self.log.read_text()
        self.origin, _, self.token = self.address.partition("/?token=")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.communicate()


@contextmanager
def visiting(context, server):
    """A tab whose `visit(path)` waits until the page can be used."""
    from playwright.sync_api import expect

    expect.set_options(timeout=PATIENCE_MS)
    page, faults, logged = context.new_page(), [], len(server.log.read_text())
    own = (f"{server.origin}/", "data:", "blob:")
    page.set_default_timeout(PATIENCE_MS)
    page.on("request", lambda it: it.url.startswith(own) or faults.append(it.url))
    page.on("console", lambda it: it.type == "error" and faults.append(it.text))
    page.on("pageerror", lambda error: faults.append(str(error)))

    def visit(path):
        page.goto(path)
        page.wait_for_function("() => window.did_handshake")

    page.visit = visit
    try:
        yield page
    finally:
        page.close()
    assert not faults
    assert "Traceback" not in server.log.read_text()[logged:]
