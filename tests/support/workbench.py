"""A real `catalode serve`, a watched tab on it, and a light tab that needs no browser."""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

_NO_PROXY = build_opener(ProxyHandler({}))
PATIENCE_MS = 60_000
_LONGER_THAN_A_LOCK = 180
MARKUP = "</script><img src=x onerror='console.error(1)'><b>{{7*7}}</b>"
"""A cell that would raise a console error if a page took it for HTML."""
_STILL = """addEventListener("DOMContentLoaded", () => document.head.append(Object.assign(
    document.createElement("style"),
    {textContent: "*,::before,::after{animation:none!important;transition:none!important}"}
)))"""
"""With no graphics card, a turning spinner takes more CPU than the work that it waits for."""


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
        self.origin, _, self.token = self.address.removesuffix("/").partition("/?token=")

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
    page.add_init_script(_STILL)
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


class Tab:
    """A page and its socket with no browser. It holds the elements as the server describes them."""

    def __init__(self, server, token, path):
        self.server, self.token, self.messages = server, token, []
        with _NO_PROXY.open(Request(server.origin + path, headers=bearer(token))) as answer:
            html = answer.read().decode()
        self.elements = json.loads(re.search(r"String\.raw`(.*?)`", html, re.S)[1])
        self.id = re.search(r"client_id.: .([\w-]+)", html)[1]
        self.socket = open_socket(server, bearer(token), self.id)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def find(self, text):
        """The id of the newest element with this text or label, once there is one."""
        return self.until(lambda: self.having(text))[-1]

    def having(self, text):
        def says(it):
            return f"{it.get('text', '')}{it.get('props', {}).get('label', '')}"

        return sorted(int(at) for at, it in self.elements.items() if it and text in says(it))

    def event(self, text, kind, *values):
        """What a browser would send for an event of the element with this text."""
        at = self.find(text)
        while "events" not in self.elements[str(at)]:
            holders = (n for n, it in self.elements.items() if it and at in it.get("children", ()))
            at = int(next(holders))
        listeners = self.elements[str(at)]["events"]
        listener = next(it["listener_id"] for it in listeners if it["type"].startswith(kind))
        sent = {"id": at, "client_id": self.id, "listener_id": listener}
        return "42" + json.dumps(["event", sent | {"args": [json.dumps(it) for it in values]}])

    def click(self, text):
        self.socket.send(self.event(text, "click"))

    def fill(self, label, value):
        self.socket.send(self.event(label, "update:", value))

    def until(self, found):
        """Take the server's messages until `found()` gives something."""
        while not (result := found()):
            packet = self.socket.recv(_LONGER_THAN_A_LOCK)
            if packet == "2":
                self.socket.send("3")
            elif packet == "1":
                self.socket.close()
            elif packet.startswith("42"):
                kind, content = json.loads(packet[2:])
                content.pop("_id", None)
                self.messages.append((kind, content))
                if kind == "update":
                    self.elements |= content
        return result

    def told(self, kind):
        return [content for name, content in self.messages if name == kind]

    def propose(self, value):
        """Type a value into an open cell, and get as far as the last click."""
        self.fill("New value", str(value))
        self.click("Preview")
        self.until(lambda: self.having("Reason, for the log") or self.alerts)
        if not self.alerts:
            self.fill("Reason, for the log", f"make it {value}")

    @property
    def alerts(self):
        shown = filter(None, self.elements.values())
        return [it["text"] for it in shown if it.get("props", {}).get("role") == "alert"]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def open_socket(server, headers, page_id=None):
    """A socket as a page opens it, or with no `page_id`, one that names no page."""
    from websockets.sync.client import connect

    query = {"EIO": 4, "transport": "websocket"}
    if page_id:
        query |= {"client_id": page_id, "tab_id": page_id, "document_id": page_id}
        query |= {"implicit_handshake": "true", "next_message_id": 0}
    address = f"ws{server.origin[4:]}/_nicegui_ws/socket.io/?{urlencode(query)}"
    socket = connect(
        address,
        additional_headers=headers,
        proxy=None,
        max_size=None,
        open_timeout=_LONGER_THAN_A_LOCK,
    ).__enter__()
    socket.recv()
    socket.send("40")
    return socket
