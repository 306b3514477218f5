"""The whole path, from files to ranked candidates, on each built-in collection."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
