"""A person on whose behalf a store is opened."""

import getpass
import os
from dataclasses import dataclass
from typing import Literal, get_args

from catalode.errors import unknown

Role = Literal["reader", "curator"]


@dataclass(frozen=True)
class User:
    """Revisions name them. A reader changes nothing, and is given no kept file."""

    name: str
    role: Role

    def __post_init__(self) -> None:
        if self.role not in get_args(Role):
            raise unknown("role", self.role, get_args(Role))


def own_name() -> str:
    """The name of whoever runs this process."""
    try:
        return os.environ.get("CATALODE_USER") or getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"
