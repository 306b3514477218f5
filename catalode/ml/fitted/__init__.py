"""Fitted models as plain arrays.

Libraries do the fitting. What they learn is kept in these few forms, which are stored with no
pickle, outlive a library's upgrade, and predict without importing it.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np

Predict = Callable[[np.ndarray], np.ndarray]


class Fitted(Protocol):
    def predict(self, x: np.ndarray) -> np.ndarray:
        """A value for each row of the standardised matrix `x`."""
