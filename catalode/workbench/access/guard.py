"""The check that every request and socket passes first."""

import getpass
import secrets
from pathlib import Path

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

import catalode
from catalode.db.users import User


class Guard:
    def __init__(self, app: ASGIApp, path: Path, token: str) -> None:
        self.app, self.path, self.token = app, path, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            asking = HTTPConnection(scope)
            token = asking.query_params.get("token") or asking.cookies.get("catalode", "")
            if not secrets.compare_digest(token.encode(), self.token.encode()):
                return await PlainTextResponse("This needs a token.", 401)(scope, receive, send)
            asking.state.user = User(getpass.getuser(), "curator")
            asking.state.open_store = lambda: catalode.open(self.path, asking.state.user)
            if "token" in asking.query_params:
                address = asking.url.remove_query_params("token")
                answer = PlainTextResponse("", 303, {"location": str(address)})
                answer.set_cookie("catalode", token, httponly=True, samesite="strict")
                return await answer(scope, receive, send)
        return await self.app(scope, receive, send)
