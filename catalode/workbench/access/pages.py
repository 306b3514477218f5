"""An open page belongs to the user who opened it, with its socket, uploads and downloads.

NiceGUI lets anyone who knows a page's id act on it, so each of its ways in is checked here.
"""

import re
import secrets
from collections.abc import Awaitable, Callable
from inspect import isawaitable
from pathlib import Path
from typing import Any

from nicegui import Client, app, background_tasks, core, ui
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import FileResponse, Response

from catalode.workbench.access.callers import Caller
from catalode.workbench.access.refusals import FAULT, refusal

_OF_A_PAGE = re.compile(r"/_nicegui/client/([^/]*)/")
_NOBODYS = "/_nicegui/auto/"
"""Where NiceGUI offers a local file to every user alike."""
_FORGET_TOKEN = """<script>{
  const address = new URL(location);
  if (address.searchParams.has("token")) {
    address.searchParams.delete("token");
    history.replaceState(null, "", address);
  }
}</script>"""
_DOWNLOAD = "/_nicegui/client/{page}/download/{key}"


def is_anothers(asking: HTTPConnection, caller: Caller) -> bool:
    path, query = asking.scope["path"], asking.query_params
    if found := _OF_A_PAGE.match(path):
        return _page_owner(found[1]) not in (None, caller)
    if path.startswith("/_nicegui_ws/"):
        sockets = [core.sio.environ.get(sid) for sid in query.getlist("sid")]
        owners = [*map(_page_owner, query.getlist("client_id")), *map(_socket_owner, sockets)]
        return any(owner not in (None, caller) for owner in owners)
    return path.startswith(_NOBODYS)


def send_file(page: Client, path: Path) -> None:
    """Have the page's browser download a file, which only that page's user can fetch."""
    key = secrets.token_urlsafe()
    page.storage[key] = path
    page.download(_DOWNLOAD.format(page=page.id, key=key), path.name)


def guard_pages() -> None:
    """Call this once, before the screens are mounted."""
    ui.add_head_html(_FORGET_TOKEN, shared=True)
    handlers = core.sio.handlers["/"]
    for name in handlers.keys() - {"connect", "disconnect"}:
        handlers[name] = _for_the_owner(handlers[name])
    app.timer(0.5, _close_revoked)
    app.add_route(_DOWNLOAD, _download)
    app.add_exception_handler(404, _not_found)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.add_exception_handler(Exception, lambda it, _: refusal(it.scope["path"], 500, FAULT))


def _page_owner(page_id: object) -> Caller | None:
    page = Client.instances.get(str(page_id))
    return page.request.state.caller if page else None


def _socket_owner(environ: dict[str, Any] | None) -> Caller | None:
    return environ["asgi.scope"]["state"]["caller"] if environ else None


def _for_the_owner(handle: Callable[[str, dict], Any]) -> Callable[[str, Any], Awaitable[Any]]:
    async def checked(sid: str, message: Any) -> Any:
        owner = _page_owner(message.get("client_id")) if isinstance(message, dict) else None
        if not owner or owner.revoked or owner is not _socket_owner(core.sio.get_environ(sid)):
            return False
        result = handle(sid, message)
        return await result if isawaitable(result) else result

    return checked


async def _close_revoked() -> None:
    """Their pages load again, and so ask for a token."""
    for line, environ in list(core.sio.environ.items()):
        if (owner := _socket_owner(environ)) and owner.revoked:
            if sid := core.sio.manager.sid_from_eio_sid(line, "/"):
                await core.sio.emit("run_javascript", {"code": "location.reload()"}, to=sid)
            background_tasks.create(core.sio.eio.disconnect(line), name="close a revoked socket")


async def _download(request: Request) -> Response:
    page = Client.instances.get(request.path_params["page"])
    path = page.storage.get(request.path_params["key"]) if page else None
    if not isinstance(path, Path) or not path.is_file():
        return refusal(request.scope["path"], 404, "This download has gone with its page.")
    return FileResponse(path, filename=path.name, media_type="application/octet-stream")


def _not_found(request: Request, _: Exception) -> Response:
    return refusal(request.scope["path"], 404, "There is nothing at this address.")
