"""The checks that every request and socket passes first, and the headers of every answer."""

import re
from contextlib import suppress
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from catalode.util import limits
from catalode.workbench.access.callers import Caller, Callers
from catalode.workbench.access.pages import is_anothers
from catalode.workbench.access.refusals import is_api, refusal
from catalode.workbench.access.site import Site
from catalode.workbench.access.users import digest

_HEADERS = {
    # Vue compiles its templates in the page, so scripts cannot be confined further.
    "content-security-policy": "default-src 'self'; script-src 'self' 'unsafe-inline' "
    "'unsafe-eval'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "font-src 'self' data:; object-src 'none'; frame-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "x-frame-options": "DENY",
    "x-content-type-options": "nosniff",
    "referrer-policy": "strict-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
}
_SIGNED_IN_SECONDS = 30 * 24 * 3600
_NEEDS_BEARER = 'This call needs a valid token, in the header "Authorization: Bearer TOKEN".'
_NEEDS_TOKEN = (
    "This workbench needs a valid token. Open the address that “catalode serve” printed, "
    "or paste the token that you were given."
)


class _Refused(Exception):
    """Its arguments are a status and a message."""


class Guard:
    def __init__(self, app: ASGIApp, site: Site, port: int, callers: Callers) -> None:
        self.app, self._site, self._callers = app, site, callers
        # Cookies are not kept apart by port, so two workbenches need two names.
        self._cookie = f"{'__Host-' * site.encrypted}catalode-{port}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        asking, headers = HTTPConnection(scope), dict(_HEADERS)

        async def answer(message: Message) -> None:
            if message["type"] == "http.response.start":
                message.setdefault("headers", [])
                if location := MutableHeaders(scope=message).get("location"):
                    # Behind a proxy, a redirect must not lead to the unencrypted address.
                    own = self._site.own_origin(asking.headers["host"])
                    headers["location"] = re.sub("^https?://[^/]*", own, location)
                MutableHeaders(scope=message).update(headers)
                MutableHeaders(scope=message).setdefault("cache-control", "no-store")
            await send(message)

        try:
            self._check_source(asking)
            asking.state.caller = caller = self._identify(asking, headers)
            if is_anothers(asking, caller):
                raise _Refused(403, "This belongs to another user's page.")
        except _Refused as refused:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            return await refusal(scope["path"], *refused.args)(scope, receive, answer)
        if scope["type"] == "websocket" or scope["method"] in ("GET", "HEAD"):
            return await self.app(scope, receive, answer)
        return await _within_limit(self.app, asking, caller, receive, answer)

    def _check_source(self, asking: HTTPConnection) -> None:
        host = asking.headers.get("host", "")
        if not self._site.is_own_host(host):
            raise _Refused(
                403,
                "This workbench does not answer to that name. "
                "Use the address that it printed, or start it with --name.",
            )
        own = self._site.own_origin(host)
        # An image or a script states no origin. Only a link from elsewhere may be followed.
        from_elsewhere = asking.headers.get("sec-fetch-site") in ("same-site", "cross-site")
        is_link = asking.headers.get("sec-fetch-dest") == "document"
        if asking.headers.get("origin", own) != own or (from_elsewhere and not is_link):
            raise _Refused(403, "The request came from another site's page.")

    def _identify(self, asking: HTTPConnection, headers: dict[str, str]) -> Caller:
        """A token in a page's address becomes a cookie, and goes no further."""
        scope = asking.scope
        kind, _, bearer = asking.headers.get("authorization", "").partition(" ")
        token = asking.query_params.get("token") if scope.get("method") == "GET" else None
        if is_api(scope["path"]):
            cookie, token = digest(bearer.strip()) if kind.lower() == "bearer" else "", None
        elif token is not None:
            cookie = self._callers.cookie_for(token.strip())
        elif kind.lower() == "bearer":
            cookie = digest(bearer.strip())
        else:
            cookie = asking.cookies.get(self._cookie, "")
        if not (caller := self._callers.with_cookie(cookie)):
            raise _Refused(401, _NEEDS_BEARER if is_api(scope["path"]) else _NEEDS_TOKEN)
        if token is not None:
            others = [pair for pair in asking.query_params.multi_items() if pair[0] != "token"]
            scope["query_string"] = urlencode(others).encode()
            age = _SIGNED_IN_SECONDS if self._site.for_group else None
            setting = Response()
            setting.set_cookie(
                self._cookie, cookie, age, secure=self._site.encrypted, httponly=True
            )
            headers["set-cookie"] = setting.headers["set-cookie"]
        return caller


async def _within_limit(
    app: ASGIApp, asking: HTTPConnection, caller: Caller, receive: Receive, send: Send
) -> None:
    """Pass a request on, but break it off as soon as its body is known to be too large."""
    scope, path = asking.scope, asking.scope["path"]
    limit = limits.REQUEST_BYTES
    if path.startswith("/api/ingest/") or (path.startswith("/_nicegui/") and "/upload/" in path):
        limit = limits.upload_bytes(caller.user.role)
    too_large = refusal(
        path,
        413,
        f"This request may have {limit // 10**6:,} MB at most. The command line takes more.",
    )
    if path.startswith("/api/ingest/") and caller.user.role != "curator":
        denied = f"{caller.user.name} is a reader, and only a curator may ingest."
        return await refusal(path, 403, denied)(scope, receive, send)
    if int(asking.headers.get("content-length", 0)) > limit:
        return await too_large(scope, receive, send)
    size = 0

    async def counted() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        return message if size <= limit else {"type": "http.disconnect"}

    async def unless_refused(message: Message) -> None:
        if size <= limit:
            await send(message)

    with suppress(ClientDisconnect):
        await app(scope, counted, unless_refused)
    if size > limit:
        await too_large(scope, receive, send)
    return None
