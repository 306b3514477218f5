"""Starting and stopping the workbench."""

import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from catalode.db.locking import turn
from catalode.workbench.access.site import Site
from catalode.workbench.access.users import Users, new_token

_GOODBYE_SECONDS = 10


def serve(
    store: Path, site: Site, port: int | None, browser: bool, announce: Callable[[str], object]
) -> None:
    """Serve until Ctrl-C. The address goes to `announce` before the slow imports begin."""
    site.check(has_users=bool(Users(store).accounts()))
    with site.listen(port) as listening, suppress(KeyboardInterrupt):
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        address = site.address(listening.getsockname()[1])
        token = None if site.for_group else new_token()
        announce(f"{address}/?token={token}" if token else f"{address}/")
        launch = new_token() if token and browser and _has_display() else None
        if launch:
            first_page = [f"{address}/?token={launch}"]
            threading.Thread(target=webbrowser.open, args=first_page, daemon=True).start()
        _run(store, site, listening, token, launch)
    with turn(store, alone=True):  # A change that has begun is let finish.
        pass


def _run(
    store: Path, site: Site, listening: socket.socket, token: str | None, launch: str | None
) -> None:
    import uvicorn
    from fastapi import FastAPI

    from catalode.db.queries.limited import stop_all
    from catalode.util import limits
    from catalode.workbench import http_api
    from catalode.workbench.access.callers import Callers
    from catalode.workbench.access.guard import Guard
    from catalode.workbench.access.pages import guard_pages
    from catalode.workbench.screens import mount

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            stop_all()
            await super().shutdown(sockets)

    app = FastAPI(openapi_url=None)
    app.mount("/api", http_api.calls())
    guard_pages()
    mount(app)
    config = uvicorn.Config(
        Guard(app, site, listening.getsockname()[1], Callers(store, token, launch)),
        log_level="warning",
        access_log=False,  # An address may hold a token.
        proxy_headers=False,
        server_header=False,
        ssl_certfile=site.cert,
        ssl_keyfile=site.key,
        ws_max_size=limits.REQUEST_BYTES,
        timeout_graceful_shutdown=_GOODBYE_SECONDS,
    )
    Server(config).run([listening])


def _has_display() -> bool:
    """Without one, a text browser would take over the terminal."""
    named = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    return sys.platform != "linux" or any(map(os.environ.get, named))
