"""What to fit: a task's `[tasks.NAME.model]` table, and the same settings in Python."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import PositiveFloat, PositiveInt, field_validator, model_validator

from catalode.errors import CatalodeError, unknown
from catalode.schema.base import Definition
from catalode.util.arguments import listed

LEARNERS = (
    *("linear", "ridge", "lasso", "mixed_ridge", "knn", "local", "svr", "relevance_svr"),
    *("mlp", "robust_network", "gaussian_process", "curve_network", "curve_process"),
    *("decision_tree", "random_forest", "extra_trees", "gradient_boosting", "adaboost"),
    *("xgboost", "lightgbm", "mixed_boosting", "random_trees"),
)
"""Each single model. `catalode.ml.learners.catalogue` has a function of each name."""
MODELS = ("blend", "stacking", *LEARNERS)
GRAPH_NETWORKS = ("cgcnn", "ogcnn")
"""They read structures and no features, and only `compare` takes them."""
_SPELLINGS = {name.replace("_", ""): name for name in MODELS} | {
    "default": "blend",
    "gp": "gaussian_process",
    "rf": "random_forest",
    "stack": "stacking",
}


class ElementStatistics(Definition):
    """Descriptors of your own choosing: statistics of element properties over a composition."""

    properties: list[str]
    """Numeric columns of `science.element_table()` or of `science.miedema.miedema_table()`."""
    statistics: list[Literal["mean", "spread", "min", "max"]] = ["mean"]
    features: list[str] | None = None
    """The composition features to describe. By default, all."""
    minus: str | None = None
    """Another composition feature, whose statistics are subtracted."""


MatminerSet = Literal[
    "matminer:AtomicOrbitals",
    "matminer:BandCenter",
    "matminer:ElementFraction",
    "matminer:ElementProperty.deml",
    "matminer:ElementProperty.magpie",
    "matminer:ElementProperty.matminer",
    "matminer:ElementProperty.matscholar_el",
    "matminer:ElementProperty.megnet_el",
    "matminer:Meredig",
    "matminer:Miedema",
    "matminer:Stoichiometry",
    "matminer:TMetalFraction",
    "matminer:ValenceOrbital",
    "matminer:WenAlloys",
    "matminer:YangSolidSolution",
]
"""A featuriser of matminer's, with any preset. No other name ever reaches that library."""
OwnSet = Literal["fractions", "sites", "miedema", "magpie", "ingredients", "names"]
MATMINER_SETS, SETS = get_args(MatminerSet), get_args(OwnSet) + get_args(MatminerSet)
Descriptor = OwnSet | MatminerSet | ElementStatistics
DEFAULT_DESCRIPTORS: list[Descriptor] = ["fractions", "sites", "miedema"]
RICH_DESCRIPTORS: list[Descriptor] = [*DEFAULT_DESCRIPTORS, "magpie"]
"""What the default blend's deep trees get. So many columns would blur a distance."""


class Learner(Definition):
    """One model, alone or as a member of a blend or stack."""

    name: str
    parameters: dict[str, Any] = {}
    """Arguments of the library's estimator. Inputs and target reach it standardised."""
    features: list[str] | None = None
    """Task features or encoded columns to use. By default, all."""
    descriptors: list[Descriptor] | None = None
    """What a composition becomes."""
    names_only: bool = False
    """Where `names` reads a category, do without those of its terms that add little to that."""
    ranks: bool = False
    """Give the model each value's rank among the training rows."""
    weight: PositiveFloat = 1
    """A member's share of a blend, relative to the others."""
    residual: bool = False
    """Whether this member is fitted to what the others leave, and added with its own weight."""
    needs: list[str] = []
    """Features that at least half of the training rows must state, or this member is left out."""
    unless: list[str] = []
    """If half of the training rows state any of these features, this member is left out."""

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @field_validator("name")
    @classmethod
    def _known(cls, name: str) -> str:
        spelling = "".join(filter(str.isalnum, name.lower()))
        if spelling in GRAPH_NETWORKS:
            raise ValueError(
                f"{spelling} is a graph network, which can be scored but not saved or used to "
                f"predict. Score it by name: catalode compare TASK --model {spelling},extra_trees"
            )
        if spelling not in _SPELLINGS:
            raise ValueError(str(unknown("model", name, MODELS)))
        return _SPELLINGS[spelling]

    @field_validator("descriptors", mode="before")
    @classmethod
    def _known_sets(cls, given: Any) -> Any:
        for each in listed(given):
            if isinstance(each, str) and each not in SETS:
                raise ValueError(str(unknown("set of descriptors", each, SETS)))
        return given


class Recipe(Learner):
    """A whole pipeline. Its `features` and `descriptors` serve each member that names none."""

    name: str = "blend"
    members: list[Learner] = []
    """The models that `blend` averages or `stacking` weighs. Each has its own default set."""
    adapt: bool | None = None
    """Let inner grouped folds move a blend's weights. Left unset, they move the default's."""
    log_target: bool | None = None
    """Fit the logarithm of the target. Left unset, a blend does so for a long-tailed one."""
    bounds: tuple[float, float] | Literal[False] | None = None
    """Fit through a logistic link between these limits. Left unset, a blend looks for them."""
    log_features: bool | None = None
    """Compress long-tailed features. Left unset, a blend does."""
    mark_missing: bool = True
    """Give a model a column for each feature that says where it is missing."""
    monotone: dict[str, Literal[-1, 1]] = {}
    """Features with which boosted trees may only rise (1) or only fall (-1)."""
    proportional_to: list[str] = []
    """Features without which the target is zero. Below the trained range, it falls with them."""
    padre: bool = False
    """Learn differences between pairs of rows."""
    pairs: PositiveInt = 50_000
    """The most pairs that PADRE trains on."""
    full_effort_rows: PositiveInt = 1
    """With fewer rows, boosting and networks take fewer steps, in proportion."""
    five_fold_rows: PositiveInt = 15_000
    """With this many rows, `train` scores on five folds of each kind and not on ten."""
    merged: tuple[str, str] | None = None
    """For rows that merge replicates: the kept columns with their number and their range."""
    chosen_by: str | None = None
    """What chose these settings by looking at measured values, so that later scores can warn."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.bounds and (self.log_target or not self.bounds[0] < self.bounds[1]):
            raise ValueError("bounds are [lowest, highest], and cannot go with log_target.")
        if self.name in LEARNERS and self.members:
            raise ValueError('only name = "blend" or "stacking" can have members.')
        if self.name not in LEARNERS and self.parameters:
            raise ValueError(f"the parameters of {self.name} belong to its members.")
        if any(member.name not in LEARNERS for member in self.members):
            raise ValueError("a member must be a single model.")
        if self.members and all(member.residual for member in self.members):
            raise ValueError("at least one member must not be residual.")
        return self

    @property
    def label(self) -> str:
        return f"padre:{self.name}" if self.padre else self.name

    @property
    def hindsight(self) -> str | None:
        """The warning that goes with any score of these settings, if data chose them."""
        return self.chosen_by and (
            f"This recipe was chosen by {self.chosen_by}, which saw the measured values. On the "
            "same rows its scores are too good and its intervals too narrow: quote the score "
            "that came with the choice."
        )

    @property
    def all_descriptors(self) -> list[Descriptor]:
        usual = DEFAULT_DESCRIPTORS
        if self.name == "blend" and not self.members:
            usual = [*RICH_DESCRIPTORS, "ingredients", "names"]
        own = usual if self.descriptors is None else self.descriptors
        return [*own, *(each for member in self.members for each in member.descriptors or [])]

    def descriptors_of(self, member: Learner) -> list[Descriptor]:
        choices = member.descriptors, self.descriptors, DEFAULT_DESCRIPTORS
        return next(each for each in choices if each is not None)

    def changed(self, **settings: Any) -> Recipe:
        return Recipe.from_dict(self.model_dump(exclude_defaults=True) | settings, "The model")

    def choose(self, model: ModelChoice) -> Recipe:
        """The recipe that `model` asks for, where this one is the task's own.

        A name (`ridge`, `padre:ridge`), a dict or a TOML file keeps whatever it does not set of the
        task's treatment of features and target. A Recipe is taken as it is.
        """
        if model is None or isinstance(model, Recipe):
            return model or self
        if isinstance(model, Path) or (isinstance(model, str) and model.endswith(".toml")):
            model = Recipe.from_file(model).model_dump(exclude_unset=True)
        elif isinstance(model, str):
            wrapper, _, name = model.rpartition(":")
            if wrapper not in ("", "padre"):
                raise CatalodeError(f'"{model}" is not a model. The one wrapper is "padre:NAME".')
            model = {"name": self.name if name == "padre" else name}
            model |= {"padre": True} if "padre" in (wrapper, name) else {}
        elif not isinstance(model, Mapping):
            raise CatalodeError(
                f"A {type(model).__name__} cannot be trained here, since a model is saved as plain "
                "arrays and never as a pickle. `compare` and `cross_validate` score any "
                f"scikit-learn regressor. Otherwise give a recipe, or one of: {', '.join(MODELS)}."
            )
        name = Learner.from_dict({"name": model.get("name", self.name)}, "The model").name
        dropped: dict[str, Any] = {} if name == self.name else {"members": [], "parameters": {}}
        if model.get("log_target"):
            dropped["bounds"] = None
        if model.get("bounds"):
            dropped["log_target"] = None
        return self.changed(**dropped | model)


ModelChoice = Recipe | dict[str, Any] | str | Path | None
