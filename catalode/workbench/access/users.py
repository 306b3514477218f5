"""The people who may use a workbench."""

from catalode.db.users import User

__all__ = ["User"]
