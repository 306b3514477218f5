"""Whether up to three features give the target to within rounding. No name plays a part.

Each form turns a kind of formula into a linear fit. Small draws of rows propose formulas, so that
a few mistyped or empty cells hide none, and all rows then judge each proposal.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from catalode.snapshot.rounding import is_set, rounding_error

_ROWS, _COLUMNS = 1000, 28
_DRAWS, _DRAWN = 32, 10
_AGREEING = 0.8
"""The share of the rows with all of its features in which a relation must hold."""
_COVERED = 0.2
"""The share of all rows that must have those features."""
_COARSEST = 0.03
"""A difference past this share of the target's spread is never put down to rounding."""
_FINE = 0.005
_FAULTLESS, _FAULTLESS_ROWS = 0.97, 30
"""An empirical law also holds to coarse digits. So a formula with odd weights needs digits finer
than `_FINE` of the spread, or this share of this many rows to agree, gross typos apart."""
_CHANCE = 1e-4
_HIGHEST_POWER = 3

_Step = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Relation:
    features: tuple[str, ...]
    measured: tuple[str, ...]
    """Those of `features` whose values do not look set."""
    formula: str
    rows: int
    """How many rows it holds in."""
    of: int
    """How many rows have the target and all of `features`."""

    def __str__(self) -> str:
        return f"{self.formula}, to within rounding in {self.rows:,} of {self.of:,} rows"


@dataclass(frozen=True)
class _Form:
    """`response(y, first feature)` is linear in the features, or in their logarithms."""

    text: str
    response: _Step
    target: _Step
    logs: bool = False
    product: bool = False
    """Whether the weights are powers, of which only whole and half ones count."""

    @property
    def anchored(self) -> bool:
        return "{first}" in self.text


def _product(text: str, part: Callable, whole: Callable) -> _Form:
    return _Form(text, lambda y, _: np.log(part(y)), lambda u, _: whole(np.exp(u)), True, True)


def _shares_of(whole: int) -> tuple[_Form, _Form]:
    return (
        _product(f"{whole} − {{fit}}", lambda y: whole - y, lambda v: whole - v),
        _product(f"{whole} / (1 + {{fit}})", lambda y: whole / y - 1, lambda v: whole / (1 + v)),
    )


_FORMS = (
    _Form("{fit}", lambda y, _: y, lambda u, _: u),
    _product("{fit}", np.positive, np.positive),
    _product("−{fit}", np.negative, np.negative),
    *_shares_of(100),
    *_shares_of(1),
    _Form("{first} × ({fit})", np.divide, np.multiply),
    _Form("({fit}) / {first}", np.multiply, np.divide),
    _Form("{first} / ({fit})", lambda y, x: x / y, lambda u, x: x / u),
    _Form("{fit}", lambda y, _: y, lambda u, _: u, logs=True),
    _Form("exp({fit})", lambda y, _: np.log(y), lambda u, _: np.exp(u)),
)


def find_relation(features: pl.DataFrame, target: pl.Series) -> Relation | None:
    """The simplest sum, product, ratio or share of the number columns that is the target."""
    all_y = target.cast(pl.Float64).to_numpy()
    random = np.random.default_rng(0)
    # One row for each value of the target: a thousand zeros are no more evidence than one.
    _, rows, value, counts = np.unique_all(all_y)
    rows = random.permutation(rows[np.isfinite(all_y[rows])])[:_ROWS]
    numbers = [
        it.cast(pl.Float64)
        for it in features
        if it.dtype.is_numeric()
        and it[rows].n_unique() > 1
        and it[rows].is_finite().sum() >= _COVERED * len(rows)
    ]
    if len(rows) < 5 or not numbers:
        return None
    all_x = pl.DataFrame(numbers).to_numpy()
    with np.errstate(all="ignore"):
        pool = _likeliest(all_x[rows], all_y[rows])
        x, y = all_x[rows][:, pool], all_y[rows]
        rounded = np.array([not is_set(all_x[:, column]) for column in pool])
        table = _Table(x, y, rounded)
        for fit in filter(None, (table.fit(*it) for it in _proposals(x, y, random))):
            held, known, _ = _Table(all_x[:, pool], all_y, rounded).judge(fit)
            # Of a coarse target, the one row for each value may have agreed by luck.
            if np.average(held[known], weights=1 / counts[value[known]]) >= _AGREEING:
                break
        else:
            return None
    names = [numbers[column].name for column in pool]
    return Relation(
        features=tuple(names[it] for it in fit.columns),
        measured=tuple(names[it] for it in fit.columns if rounded[it]),
        formula=f"{target.name} = {fit.text(names)}",
        rows=int(held.sum()),
        of=int(known.sum()),
    )


@dataclass(frozen=True)
class _Fit:
    form: _Form
    columns: tuple[int, ...]
    weights: np.ndarray
    """A constant, then one for each column."""

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return self.form.target(_design(self.form, x) @ self.weights, x[:, 0])

    def text(self, all_names: list[str]) -> str:
        names = [all_names[column] for column in self.columns]
        constant, *weights = self.weights
        if self.form.product:
            fit = f"{math.exp(constant):.3g}"
            for name, power in sorted(zip(names, weights, strict=True), key=lambda it: -it[1]):
                fit += f" {'×' if power > 0 else '/'} {name}" + f"^{abs(power):g}" * int(
                    abs(power) != 1
                )
        else:
            terms = [f"ln {name}" if self.form.logs else name for name in names]
            parts = [(constant, ""), *zip(weights, (f" × {it}" for it in terms), strict=True)]
            fit = "".join(f" {'+' if w > 0 else '−'} {abs(w):.3g}{it}" for w, it in parts if w)
            fit = fit.replace(" 1 × ", " ").removeprefix(" + ").strip()
        return self.form.text.format(fit=fit.removeprefix("1 × "), first=names[0])


class _Table:
    def __init__(self, x: np.ndarray, y: np.ndarray, rounded: np.ndarray) -> None:
        self.x, self.y, self.rounded = x, y, rounded
        self.y_error = rounding_error(y)
        low, middle, high = np.nanquantile(np.unique(y), [0.1, 0.5, 0.9])
        self.spread = np.fmax(high - low, abs(y - middle))

    def fit(self, form: _Form, columns: tuple[int, ...], drawn: np.ndarray) -> _Fit | None:
        """The formula of that form, if it holds in too many rows for chance."""
        x = self.x[:, columns]
        design, response = _design(form, x), form.response(self.y, x[:, 0])
        slope = abs(form.response(self.y + 1e-6 * self.spread, x[:, 0]) - response) * 1e6
        usable = np.isfinite(design).all(axis=1) & np.isfinite(response / slope) & (slope > 0)
        if usable.sum() < max(_COVERED * len(x), len(columns) + 3):
            return None
        design, response = design[usable] / slope[usable, None], (response / slope)[usable]
        start = np.isin(np.flatnonzero(usable), drawn)
        weights = _robust_fit(design, response, start)
        if form.product:
            weights[1:] = np.clip(np.round(2 * weights[1:]) / 2, -_HIGHEST_POWER, _HIGHEST_POWER)
            rest = response - design[:, 1:] @ weights[1:]
            weights[0] = _robust_fit(design[:, :1], rest, start)[0]
        else:
            weights[np.median(abs(design * weights), axis=0) < 1e-3 * _COARSEST] = 0
        fit = _Fit(form, columns, weights)
        if self._beats_chance(plain := self._plain(fit, design)):
            return plain
        of_several = form.product and np.count_nonzero(weights[1:]) > 1
        return fit if self._beats_chance(fit) and (of_several or self._is_exact(fit)) else None

    def _plain(self, fit: _Fit, design: np.ndarray) -> _Fit:
        """With the weights that arithmetic has: none, or a power of ten."""
        weights = fit.weights.copy()
        if fit.form.product:
            weights[0] = math.log(10) * np.round(weights[0] / math.log(10))
        else:
            weights = np.sign(weights) * 10 ** np.round(np.log10(abs(weights)))
            sizes = np.median(abs(design * fit.weights), axis=0)
            weights[sizes < _COARSEST * sizes.max()] = 0
        return _Fit(fit.form, fit.columns, weights)

    def _beats_chance(self, fit: _Fit) -> bool:
        held, known, allowed = self.judge(fit)
        constant = abs(self.y - np.nanmedian(self.y)) <= allowed
        if not held.sum() >= _AGREEING * known.sum() > 0 or constant[held].mean() > 0.5:
            return False
        # Each free weight can make one row agree, and many formulas had their try.
        luck = np.sort(np.log(2 * allowed / self.spread)[held])[len(fit.weights) :].sum()
        tries = len(_FORMS) * self.x.shape[1] ** len(fit.columns)
        return bool(luck + math.log(tries * math.comb(known.sum(), held.sum())) < math.log(_CHANCE))

    def _is_exact(self, fit: _Fit) -> bool:
        """Whether it holds more closely than a law that was measured, which has near misses."""
        held, _, allowed = self.judge(fit)
        near = abs(fit(self.x[:, fit.columns]) - self.y) <= 3 * allowed
        faultless = held.sum() >= max(_FAULTLESS * near.sum(), _FAULTLESS_ROWS)
        return bool(faultless or np.median((allowed / self.spread)[held]) <= _FINE)

    def judge(self, fit: _Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each row: whether the formula holds, whether it can be tried, and the leeway."""
        x = self.x[:, fit.columns]
        given, allowed = fit(x), self.y_error.copy()
        for place, column in enumerate(fit.columns):
            moved = x.copy()
            moved[:, place] += rounding_error(x[:, place], self.rounded[column])
            allowed += np.nan_to_num(abs(fit(moved) - given))
        allowed = np.fmin(1.1 * allowed + 1e-6 * self.spread, _COARSEST * self.spread)
        return abs(given - self.y) <= allowed, np.isfinite(given - self.y), allowed


def _design(form: _Form, x: np.ndarray) -> np.ndarray:
    return np.column_stack([np.ones(len(x)), np.log(abs(x)) if form.logs else x])


def _robust_fit(design: np.ndarray, response: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Least squares on the `start` rows, and then on all that are not far off."""
    size = np.fmax(abs(design).mean(axis=0), 1e-300)
    design, say = design / size, start
    for _ in range(4):
        weights = np.linalg.lstsq(design * say[:, None], response * say)[0]
        off = abs(design @ weights - response)
        say = np.fmax(off / (4 * np.median(off) + 1e-14), 1) ** -2
    return weights / size


def _likeliest(x: np.ndarray, y: np.ndarray) -> list[int]:
    """Of a wide table, the columns that follow the target, or what others leave of it."""
    if x.shape[1] <= _COLUMNS:
        return list(range(x.shape[1]))
    values = np.column_stack([x, y, abs(y - np.median(y))])  # A divisor shows in the scatter.
    ranks = pl.DataFrame(values, nan_to_null=True).select(pl.all().rank()).to_numpy()
    values, ranks = (_unit(np.nan_to_num(it - np.nanmean(it, axis=0))) for it in (values, ranks))
    chosen: list[int] = []
    for left, followed in ((values, -2), (ranks, -2), (ranks, -1)):
        for _ in range(5):
            chosen.append(int(abs(left[:, followed] @ left[:, :-2]).argmax()))
            left = _unit(left - np.outer(left[:, chosen[-1]], left[:, chosen[-1]] @ left))
    chosen += np.argsort(-abs(ranks[:, -2] @ ranks[:, :-2])).tolist()
    return sorted(list(dict.fromkeys(chosen))[:_COLUMNS])


def _proposals(
    x: np.ndarray, y: np.ndarray, random: np.random.Generator
) -> list[tuple[_Form, tuple[int, ...], np.ndarray]]:
    """Forms with their columns and rows, the simplest first. Most draws favour the fullest rows."""
    found: dict[tuple[int, tuple[int, ...]], np.ndarray] = {}
    gaps = (~np.isfinite(x) | (x == 0)).sum(axis=1)
    for draw in range(_DRAWS if len(y) > _DRAWN else 1):
        rows = np.argsort(random.random(len(y)) + gaps * (0, 1, 0.3, 1)[draw % 4])[:_DRAWN]
        for number, form in enumerate(_FORMS):
            for columns in _near_fits(form, x[rows], y[rows]):
                found.setdefault((number, columns), rows)
    return [
        (_FORMS[n], columns, found[n, columns])
        for n, columns in sorted(found, key=lambda it: (len(it[1]), it[0]))
    ]


def _near_fits(form: _Form, x: np.ndarray, y: np.ndarray) -> Iterator[tuple[int, ...]]:
    """The three columns that fit these rows best, and each part of them, if the fit is close."""
    terms = _design(form, x)[:, 1:]
    terms = _unit(np.where(np.isfinite(terms).all(axis=0), terms - terms.mean(axis=0), 0))
    responses = form.response(y[:, None], x) * np.ones(x.shape)
    whole = np.isfinite(responses).all(axis=0)
    responses = _unit(np.where(whole, responses - responses.mean(axis=0), 0))
    # Axis 0 is the first column, which is taken out of the response and of the other two.
    left = responses - terms * (terms * responses).sum(axis=0)
    left = _unit(left) if form.anchored else left
    others = _unit(terms[None] - terms.T[:, :, None] * (terms.T @ terms)[:, None, :])
    follows = np.einsum("rf,frc->fc", left, others)
    between = others.transpose(0, 2, 1) @ others
    one, two = follows[:, :, None], follows[:, None, :]
    further = np.where(abs(between) < 1 - 1e-9, (two - one * between) ** 2 / (1 - between**2), 0)
    unexplained = (left**2).sum(axis=0)[:, None, None] - one**2 - further
    unexplained[~(left if form.anchored else responses).any(axis=0)] = np.inf
    if unexplained.min() < 0.003:
        best = tuple(dict.fromkeys(map(int, np.unravel_index(unexplained.argmin(), further.shape))))
        for size in range(1, len(best) + 1):
            for part in combinations(best, size):
                if not form.anchored:
                    yield tuple(sorted(part))
                elif part[0] == best[0] and size > 1:
                    yield part


def _unit(columns: np.ndarray) -> np.ndarray:
    """Each column at a length of one, or all zero where only the noise of arithmetic is left."""
    length = np.linalg.norm(columns, axis=-2, keepdims=True)
    return np.where(length > 1e-10, columns / length, 0)
