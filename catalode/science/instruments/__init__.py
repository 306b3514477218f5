"""Analyses of instrument signals. Each takes arrays and gives a `Measurement`."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
