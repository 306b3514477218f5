"""The terms that a recipe may learn from, and the recipe held to some of them."""

from collections.abc import Sequence

import numpy as np

from catalode.errors import CatalodeError
from catalode.ml.dataset import Dataset
from catalode.ml.explain.terms import Term, find, terms_of
from catalode.ml.features.encoder import Encoder
from catalode.ml.features.scaler import Scaler, varying
from catalode.ml.recipe import Recipe
from catalode.ml.training.default_blend import members_of


class Pool:
    def __init__(self, data: Dataset, recipe: Recipe):
        self.data, self.recipe = data, recipe
        self.encoder, self.matrix = data.encoded(recipe.all_descriptors)
        lists = [it.features or recipe.features for it in recipe.members] or [recipe.features]
        varies = dict(zip(self.encoder.columns, varying(self.matrix), strict=True))
        asked = [it for each in members_of(recipe, data) for it in recipe.descriptors_of(each)]
        blocks = [block for block in self.encoder.blocks if block.descriptor in (None, *asked)]
        self.terms = [
            term
            for term in terms_of(Encoder(blocks), data.variables)
            if any(_asks_for(names, term) for names in lists) and any(map(varies.get, term.columns))
        ]
        self.names = [term.name for term in self.terms]

    def named(self, name: str) -> list[Term]:
        """The terms of a whole feature or of a set of descriptors, or else the one of that name."""
        in_set = {
            c for block in self.encoder.blocks if block.descriptor == name for c in block.columns
        }
        whole = [term for term in self.terms if term.feature == name or term.name in in_set]
        return whole or [find(self.terms, name)]

    def recipe_of(self, terms: Sequence[Term]) -> Recipe:
        """The recipe with no other features. A member that is left with none is dropped."""
        if not terms:
            raise CatalodeError("That leaves the model no feature to learn from.")
        members = []
        for member in self.recipe.members:
            asked = member.features or self.recipe.features
            if own := [term.name for term in terms if _asks_for(asked, term)]:
                members.append(member.model_dump(exclude_defaults=True) | {"features": own})
        return self.recipe.changed(features=[term.name for term in terms], members=members)

    def columns(self, terms: Sequence[Term], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The places of the terms' columns that vary among `rows`, and the term of each."""
        places = self.encoder.index(column for term in terms for column in term.columns)
        owners = np.repeat(np.arange(len(terms)), [len(term.columns) for term in terms])
        varies = varying(self.matrix[np.ix_(rows, places)])
        return places[varies], owners[varies]

    def standardised(
        self, rows: np.ndarray, places: np.ndarray | None = None, among: np.ndarray | None = None
    ) -> np.ndarray:
        """Columns of `rows`, filled and scaled as learned from the rows `among`, or from `rows`."""
        among = rows if among is None else among
        places = self.columns(self.terms, among)[0] if places is None else places
        scaler = Scaler.learn(self.matrix[np.ix_(among, places)])
        return scaler.apply(self.matrix[np.ix_(rows, places)])


def _asks_for(names: list[str] | None, term: Term) -> bool:
    return not names or not {term.name, term.feature, *term.columns}.isdisjoint(names)
