"""Which graph network is asked for, and how large."""

import math
from collections.abc import Mapping
from typing import Any, Self

from pydantic import PositiveFloat, PositiveInt

from catalode.errors import CatalodeError
from catalode.ml.recipe import GRAPH_NETWORKS
from catalode.schema.base import Definition

_FEWEST_STEPS = 16


class Settings(Definition):
    name: str
    width: PositiveInt = 32
    """Of each atom's vector."""
    layers: PositiveInt = 3
    """How many convolutions."""
    epochs: PositiveInt = 40
    patience: PositiveInt = 15
    """Training stops after this many epochs with no gain on the rows held back."""
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 0.006

    @classmethod
    def asked_by(cls, model: object) -> Self | None:
        """From a name, or a dict of `name` and `parameters`. None for any other model."""
        given: dict[str, Any] = dict(model) if isinstance(model, Mapping) else {"name": model}
        name = given.pop("name", None)
        if not isinstance(name, str) or name.lower() not in GRAPH_NETWORKS:
            return None
        parameters = given.pop("parameters", {})
        if given or not isinstance(parameters, dict):
            raise CatalodeError(f"{name} takes only a name and a dict of parameters.")
        return cls.from_dict(parameters | {"name": name.lower()}, f"The parameters of {name}")

    def steps(self, rows: int) -> int:
        """In one epoch. Few rows get smaller batches, so that there are steps enough to learn."""
        return min(max(math.ceil(rows / self.batch_size), _FEWEST_STEPS), rows)
