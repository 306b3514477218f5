"""What a search is after. Every objective is a SQL expression over fields and predictions."""

import math
from typing import Self

from pydantic import FiniteFloat, model_validator

from catalode.errors import CatalodeError
from catalode.schema.base import Definition, Name
from catalode.util.sql_sandbox import query

End = FiniteFloat | str


class Objective(Definition):
    name: Name | None = None
    """Of its column in the result."""
    maximise: str | None = None
    minimise: str | None = None
    window: tuple[End, End] | None = None
    """The lowest and highest value wanted, as numbers or as SQL such as "ln(30)"."""
    of: str | None = None
    """What is to lie in the window, if not the prediction."""

    @property
    def sql(self) -> str:
        return self.maximise or self.minimise or self.of or "prediction"

    def ends(self) -> tuple[float, float]:
        """The window, in numbers."""
        columns = (f"CAST(({end}\n) AS DOUBLE) AS _{i}" for i, end in enumerate(self.window or ()))
        low, high = query(f"SELECT {', '.join(columns)}", "The window").row(0)
        if low is None or high is None or not -math.inf < low < high < math.inf:
            raise CatalodeError(
                f"A window is [lowest, highest], not [{low}, {high}]. For one limit alone, "
                "use a constraint."
            )
        return low, high

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if sum(map(bool, (self.maximise, self.minimise, self.window))) != 1:
            raise ValueError("give one of maximise, minimise and window.")
        if self.of and not self.window:
            raise ValueError('"of" goes with window.')
        return self
