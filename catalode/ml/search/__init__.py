"""Search a space of candidates with trained models, and pick the next experiments."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
