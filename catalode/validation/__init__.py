"""Checks and derived values, made from a collection's definition."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
