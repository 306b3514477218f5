"""Plots and HTML."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
