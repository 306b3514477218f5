"""The result of any study, of a model or of its features."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from catalode.ml.dataset import Dataset, Folds
from catalode.ml.evaluation.cross_validate import Validation
from catalode.ml.recipe import ModelChoice, Recipe
from catalode.ml.training.train import check_learnable
from catalode.snapshot.snapshot import Snapshot
from catalode.snapshot.task import Variable
from catalode.util.tabulate import tabulate

Rows = Snapshot | Dataset

_SHOWN = 30


@dataclass(frozen=True, eq=False)
class Study:
    kind: str
    target: Variable
    verdict: str
    """What was found, in words."""
    table: pl.DataFrame
    figures: dict[str, Any] = field(default_factory=dict)
    """The numbers and names in the verdict."""
    details: dict[str, pl.DataFrame] = field(default_factory=dict)
    """Longer tables, such as one with a line for each row."""

    def to_dict(self) -> dict[str, Any]:
        about = {"study": self.kind, "target": self.target.name, "verdict": self.verdict}
        return about | self.figures | {"table": self.table.to_dicts()}

    def __str__(self) -> str:
        shown = self.table.head(_SHOWN).with_columns(pl.col(pl.Float64).round_sig_figs(3))
        more = self.table.height - shown.height
        rest = f"\n... and {more:,} more." if more else ""
        return f"{tabulate(shown.columns, shown.rows())}{rest}\n\n{self.verdict}"


def subject(source: Rows, model: ModelChoice) -> tuple[Dataset, Recipe]:
    """The rows and the recipe to study, if there is anything to learn from them."""
    data = Dataset.of(source)
    recipe = data.choose(model)
    check_learnable(data, recipe)
    return data, recipe


def on(folds: Folds) -> str:
    """The folds, in the words of a verdict."""
    if not isinstance(folds, str):
        return "on the given folds"
    usual = folds in ("grouped", "random", "leave-one-out")
    return f"on {folds} folds" if usual else f"with each {folds} left out"


def against(changed: Validation, reference: Validation) -> dict[str, Any]:
    """A change's MAE, its excess over the reference's, and half that excess's 95% interval."""
    gain = reference.gain_over(changed.predictions)
    clear = abs(gain.value) > gain.margin()
    return {
        "mae": changed.scores["mae"],
        "change": gain.value,
        "margin": gain.margin(),
        "effect": ("worse" if gain.value > 0 else "better") if clear else "unclear",
    }


def named(data: Dataset, rows: pl.DataFrame) -> pl.DataFrame:
    """A table with a line for each row of `data`, led by the record's id if there is one."""
    return data.snapshot.rows.select("record_id").hstack(rows) if data.snapshot else rows
