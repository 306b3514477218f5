"""Adsorption on surfaces: sites and their features, idealised slabs, reactions and energies."""

from catalode.util.lazy import lazy

__getattr__, __dir__ = lazy(__name__)
