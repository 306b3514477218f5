"""The people who may use a workbench."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class User:
    name: str
    role: Literal["reader", "curator"]
