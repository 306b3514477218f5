"""Whose token is good now, and their way to the store."""

import logging
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from anyio import CapacityLimiter, to_thread

import catalode
from catalode.api.store import Store
from catalode.db.users import User, own_name
from catalode.errors import CatalodeError, Forbidden
from catalode.workbench.access.users import Users, digest, key_of

T = TypeVar("T")

_CALLS_AT_ONCE = 8
"""For each user, so that nobody's slow calls take another's threads."""
_NAME = r"""[^/\\\s'"]{1,200}"""
_FOLDERS = re.compile(rf"(?<![\w/.:)\]])(/|[A-Z]:\\)({_NAME})[/\\](?:{_NAME}[/\\])*")


class Callers:
    def __init__(self, store: Path, own_token: str | None, launch_token: str | None) -> None:
        """`own_token` is that of whoever started the server, and `launch_token` stands in for it
        once. A browser is started with that, since other accounts can see its command line."""
        self.store, self._users = store, Users(store)
        self._own = {key_of(own_token): User(own_name(), "curator")} if own_token else {}
        self._once = {digest(launch_token): digest(own_token)} if launch_token and own_token else {}
        self._known: dict[str, Caller] = {}
        self._trouble = ""

    def cookie_for(self, token: str) -> str:
        return self._once.pop(digest(token), digest(token))

    def with_cookie(self, cookie: str) -> "Caller | None":
        if not (user := self.user(key := digest(cookie))):
            return None
        if key not in self._known or self._known[key].user != user:
            self._known[key] = Caller(self, key, user)
        return self._known[key]

    def user(self, key: str) -> User | None:
        if key in self._own:
            return self._own[key]
        try:
            account = self._users.accounts().get(key)
        except CatalodeError as error:  # Nobody gets in until it is mended.
            if self._trouble != str(error):
                self._trouble = str(error)
                logging.getLogger("catalode").error(self._trouble)
            return None
        return account.user if account else None


class Caller:
    """The holder of one token. All their requests and pages share this."""

    def __init__(self, callers: Callers, key: str, user: User) -> None:
        self._callers, self._key, self.user = callers, key, user
        self.store_name = callers.store.name
        self._threads = CapacityLimiter(_CALLS_AT_ONCE)

    @property
    def revoked(self) -> bool:
        return self._callers.user(self._key) != self.user

    async def ask(self, work: Callable[[Store], T]) -> T:
        """Call the store in a thread. A refusal's message names no folder of the server."""

        def as_this_user() -> T:
            if self.revoked:
                raise Forbidden("Your token has been revoked.")
            return work(catalode.open(self._callers.store, self.user))

        try:
            return await to_thread.run_sync(as_this_user, limiter=self._threads)
        except CatalodeError as error:
            error.args = (without_folders(str(error), self._callers.store),)
            raise


def without_folders(message: str, store: Path) -> str:
    """The message, with only the last name of each path. A query's "/a/" is none."""
    known = {store.parent, store.resolve().parent, Path(tempfile.gettempdir()), Path.home()}
    for folder in sorted((str(it) for it in known if " " in str(it)), key=len, reverse=True):
        message = message.replace(f"{folder}{os.sep}", "")
    return _FOLDERS.sub(lambda it: "" if Path(it[1], it[2]).is_dir() else it[0], message)
