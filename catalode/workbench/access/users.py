"""The named users of a store's workbench, in a file beside the store.

A token is never kept. Its hash is the browser's cookie, and the hash of that is the `key` on file,
so neither gives the token back. Lines are only ever added, so no revocation can be overwritten.
"""

import hashlib
import json
import os
import re
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from catalode.db.users import Role, User
from catalode.errors import CatalodeError, unknown

_NAME = r"\w[\w .@'-]{0,63}(?<! )"


@dataclass(frozen=True)
class Account:
    user: User
    since: str
    """The day on which its token was made."""


def new_token() -> str:
    return secrets.token_hex(24)


def digest(secret: str) -> str:
    """A token is too long to guess, so a quick hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def key_of(token: str) -> str:
    return digest(digest(token))


class Users:
    def __init__(self, store: Path) -> None:
        self.path = store.with_name(f"{store.name}.users")
        self._read: tuple[object, dict[str, Account]] = None, {}

    def accounts(self) -> dict[str, Account]:
        """Those that have not been revoked, by key. The file is read whenever it has changed."""
        try:
            now = self.path.stat()
            if os.name == "posix" and now.st_mode & 0o077:
                raise CatalodeError(f"{self.path} is open to other accounts. Run chmod 600 on it.")
            if (stamp := (now.st_ino, now.st_size, now.st_mtime_ns)) != self._read[0]:
                self._read = stamp, _replayed(self.path.read_text(encoding="utf-8"))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise CatalodeError(
                f"Cannot read the users in {self.path}: {error!r}. "
                "Mend that file, or remove it and add the users again."
            ) from None
        return self._read[1]

    def add(self, name: str, role: Role) -> str:
        """Give a new user their token, which cannot be shown again."""
        if not re.fullmatch(_NAME, name):
            raise CatalodeError(
                f'"{name}" cannot name a user. Use up to 64 letters, digits, spaces and . @ \' -'
            )
        if self._keys(name):
            raise CatalodeError(
                f"There is already a user {name}. For a new token or role, revoke them first."
            )
        token = new_token()
        self._append({"key": key_of(token), "name": name, "role": User(name, role).role})
        return token

    def revoke(self, name: str) -> None:
        if not (keys := self._keys(name)):
            raise unknown("user", name, (it.user.name for it in self.accounts().values()))
        for key in keys:
            self._append({"key": key, "name": name, "role": None})

    def _keys(self, name: str) -> list[str]:
        accounts = self.accounts().items()
        return [key for key, it in accounts if it.user.name.casefold() == name.casefold()]

    def _append(self, entry: dict[str, str | None]) -> None:
        line = json.dumps(entry | {"time": datetime.now(UTC).isoformat(timespec="seconds")})
        try:
            file = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            with os.fdopen(file, "w", encoding="utf-8") as stream:
                stream.write(f"{line}\n")
        except OSError as error:
            raise CatalodeError(f"Cannot write {self.path}: {error.strerror}.") from None


def _replayed(text: str) -> dict[str, Account]:
    accounts: dict[str, Account] = {}
    for entry in map(json.loads, filter(str.strip, text.splitlines())):
        if entry["role"] is None:
            accounts.pop(entry["key"], None)
        else:
            accounts[entry["key"]] = Account(User(entry["name"], entry["role"]), entry["time"][:10])
    return accounts
