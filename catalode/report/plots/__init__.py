"""Functions that return a matplotlib figure, one module for each topic."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
