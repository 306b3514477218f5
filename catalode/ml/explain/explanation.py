"""SHAP values with what is needed to read them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from catalode.errors import require_extra
from catalode.ml.explain.terms import Term, find
from catalode.snapshot.task import Variable

if TYPE_CHECKING:
    import shap


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """In each row, `base` and the `values` add up to the `prediction`, in the target's unit."""

    target: Variable
    terms: list[Term]
    base: float
    values: np.ndarray
    """Rows by terms."""
    prediction: np.ndarray
    shown: pl.DataFrame
    """The value that each term has in each row."""
    rows: pl.DataFrame
    """What identifies each row."""
    exact: Sequence[str] = ()
    """The members of the model whose SHAP values are exact."""
    sampled: Sequence[str] = ()
    """Those whose values are estimated against a sample of the training rows."""

    @property
    def method(self) -> str:
        """Whether the values are exact or sampled, in words."""
        if not self.sampled:
            return f"The SHAP values of {', '.join(self.exact)} are exact."
        rest = f" Those of {', '.join(self.exact)} are exact." if self.exact else ""
        return (
            f"The SHAP values of {', '.join(self.sampled)} are sampled: they are estimates, "
            f"against a small sample of the training rows.{rest} Each row's values still add up "
            "to its prediction, but terms of similar importance may be ranked in the wrong order."
        )

    @property
    def names(self) -> list[str]:
        return [term.name for term in self.terms]

    @property
    def ranked(self) -> list[str]:
        """The terms' names, the most important first."""
        return self.importance()["term"].to_list()

    @property
    def heading(self) -> str:
        unit = f" {self.target.unit}" if self.target.unit else ""
        return (
            f"What moves {self.target.name} from its base of {self.base:.4g}{unit}, "
            f"in {len(self):,} rows:"
        )

    def place(self, name: str) -> int:
        return self.terms.index(find(self.terms, name))

    def importance(self) -> pl.DataFrame:
        """Each term's mean absolute SHAP value and its share of all, largest first.

        `direction` is the rank correlation of a number with its SHAP value.
        """
        size = abs(self.values).mean(axis=0)
        table = {
            "term": self.names,
            "feature": [term.feature for term in self.terms],
            "mean_abs_shap": size,
            "share": size / (size.sum() or 1),
            "direction": list(map(_direction, self.shown, self.values.T)),
        }
        frame = pl.DataFrame(table, schema_overrides={"direction": pl.Float64})
        return frame.sort("mean_abs_shap", descending=True, maintain_order=True)

    def by_feature(self) -> pl.DataFrame:
        """The SHAP values of whole features: a composition's is the sum over its descriptors."""
        features = np.array([term.feature for term in self.terms])
        sums = {it: self.values[:, features == it].sum(axis=1) for it in map(str, features)}
        return pl.DataFrame(sums)

    def to_frame(self) -> pl.DataFrame:
        """Each row's labels, `prediction` and `base`, and `shap: TERM` for each term."""
        values = {f"shap: {name}": self.values[:, self.place(name)] for name in self.ranked}
        results = pl.DataFrame({"prediction": self.prediction, "base": self.base} | values)
        return self.rows.drop(results.columns, strict=False).with_columns(results)

    def to_shap(self) -> shap.Explanation:
        """The same values, for shap's own plots. A category's `data` is its place from A to Z."""
        text = pl.col(pl.String).fill_null("(missing)")
        return require_extra("shap", "shap").Explanation(
            values=self.values.copy(),
            base_values=np.full(len(self), self.base),
            data=self.shown.with_columns(text.rank("dense") - 1).cast(pl.Float64).to_numpy(),
            display_data=np.array(self.shown.with_columns(text).fill_null(np.nan).rows(), object),
            feature_names=self.names,
        )

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return f"<Explanation of {self.target.name}: {len(self)} rows, {len(self.terms)} terms>"


@dataclass(frozen=True, eq=False)
class Interactions:
    """SHAP values of a few terms, split into what each does alone and what each pair does."""

    target: Variable
    names: list[str]
    """The chosen terms, and then all the others as one, if there are any."""
    values: np.ndarray
    """Rows by names by names. A pair's effect is halved between its two cells."""

    def strengths(self) -> pl.DataFrame:
        """The mean absolute effect of each pair, largest first."""
        first, second = np.triu_indices(len(self.names), 1)
        names, size = pl.Series(self.names), 2 * abs(self.values).mean(axis=0)
        table = {"term": names[first], "other": names[second], "mean_abs": size[first, second]}
        return pl.DataFrame(table).sort("mean_abs", descending=True, maintain_order=True)


def _direction(shown: pl.Series, values: np.ndarray) -> float | None:
    if not shown.dtype.is_numeric():
        return None
    pair = pl.DataFrame({"x": shown, "y": values}).drop_nulls()
    return pair.select(pl.corr("x", "y", method="spearman").fill_nan(None)).item()
