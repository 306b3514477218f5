"""One opening of one page: who is there, what the address says, and their way to the store."""

import math
import tempfile
import time
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlencode

from nicegui import ui
from starlette.requests import Request

from catalode.api.store import Store
from catalode.db.users import User
from catalode.errors import CatalodeError
from catalode.workbench.access.callers import Caller
from catalode.workbench.access.pages import send_file

T = TypeVar("T")


class Visit:
    def __init__(self, request: Request) -> None:
        self._caller: Caller = request.state.caller
        self.user: User = self._caller.user
        self.path: str = request.url.path
        self.names: dict[str, str] = request.path_params
        """The parts of the path that the screen's route names in braces."""
        self.query = request.query_params
        self._client = ui.context.client

    @property
    def as_of(self) -> int | None:
        """The earlier revision that the address asks for, if any."""
        return self.number("as_of")

    @property
    def may_change(self) -> bool:
        """Whether to offer changes. The store itself refuses a reader's."""
        return self.user.role == "curator" and self.as_of is None

    def number(self, name: str) -> int | None:
        """A whole number from the path or the query."""
        text = self.names.get(name) or self.query.get(name)
        if text and not (text.isdecimal() and len(text) < 19):
            raise CatalodeError(f'In this address, {name} must be a whole number, not "{text}".')
        return int(text) if text else None

    async def ask(self, work: Callable[[Store], T]) -> T:
        """Call the store as this user, without holding up anyone else's page."""
        # NiceGUI drops a page that is a minute old and has no socket, even if it is not yet sent.
        self._client.created = math.inf
        try:
            return await self._caller.ask(work)
        finally:
            self._client.created = time.time()

    def link(self, path: str, /, **query: object) -> str:
        """The address of another view of the same revision. A list repeats its name."""
        stated = {"as_of": self.as_of} | query
        text = urlencode({k: v for k, v in stated.items() if v not in (None, "")}, doseq=True)
        return f"{path}?{text}" if text else path

    def remember(self, **query: object) -> None:
        """Put the page's present state in the address bar."""
        ui.navigate.history.replace(self.link(self.path, **query))

    def send(self, path: Path) -> None:
        """Have the browser download a file. No other user can fetch it."""
        send_file(self._client, path)

    def new_folder(self) -> Path:
        """An empty folder, which goes when the page is closed."""
        return Path(tempfile.mkdtemp(dir=self._folder))

    @cached_property
    def _folder(self) -> str:
        folder = tempfile.TemporaryDirectory(prefix="catalode")
        self._client.on_delete(folder.cleanup)
        return folder.name
