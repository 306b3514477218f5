"""Every way to share whole steps among components: counted and addressed, but never listed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Lattice:
    """Amounts in whole steps, within limits on each amount, their sum and how many are not zero."""

    limits: tuple[tuple[int, int], ...]
    total: tuple[int, int]
    present: tuple[int, int]

    @property
    def size(self) -> int:
        return int(self._completions[0][0, 0])

    @property
    def width(self) -> int:
        """A coordinate for each component, one for how many are present, one for their sum."""
        return len(self.limits) + 2

    def at(self, index: np.ndarray) -> np.ndarray:
        """The points with these numbers in lexicographic order, one to a row."""
        rest = index.astype(np.int64)
        spent, used = np.zeros_like(rest), np.zeros_like(rest)
        points = np.zeros((len(rest), len(self.limits)), dtype=np.int64)
        for column, (low, _) in enumerate(self.limits):
            # No state that a point passes through has more completions than the whole lattice.
            after = np.minimum(self._completions[column + 1], self.size).astype(np.int64)
            without = after[used, spent] * (low == 0)
            rows = np.flatnonzero(rest >= without)
            rest[rows] -= without[rows]
            used[rows] += 1
            for count in np.unique(used[rows]):
                some = rows[used[rows] == count]
                before = np.concatenate([[0], np.cumsum(after[count])])
                place = before[spent[some] + max(low, 1)] + rest[some]
                reached = np.searchsorted(before, place, side="right") - 1
                rest[some] = place - before[reached]
                points[some, column] = reached - spent[some]
                spent[some] = reached
        return points

    def decode(self, unit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A point for each row of the unit cube, and whether the limits allowed one.

        The components with the largest coordinates are present, and share the sum by how far they
        lead the rest. So binaries turn up as often as quinaries, the amounts are uniform over the
        simplex, and a small move in the cube is a small change in the recipe.
        """
        required = np.array(self.limits)[:, 0] > 0
        count = whole_numbers(unit[:, -2], self._fewest, self.present[1])
        lead = -np.log1p(-np.minimum(unit[:, :-2], 1 - 1e-9))
        chosen = _places(np.where(required, -np.inf, -lead)) < count[:, None]
        best_absent = np.where(chosen, 0, lead).max(axis=1, keepdims=True)
        weights = np.where(required, lead, lead - best_absent) + 1e-9

        floor, ceiling, least, most = self._room(chosen)
        valid = (least <= most) & (floor <= ceiling).all(axis=1)
        spare = (whole_numbers(unit[:, -1], least, most) - floor.sum(axis=1)) * valid
        return floor + _share(spare, weights, np.maximum(ceiling - floor, 0)), valid

    def encode(self, points: np.ndarray) -> np.ndarray:
        """For each point, a row of the unit cube that `decode` turns into it."""
        chosen = points > 0
        floor, _, least, most = self._room(chosen)
        lead = (points - floor + 1e-3) * chosen
        lead /= np.maximum(lead.max(axis=1, keepdims=True), 1)
        count = _middle(chosen.sum(axis=1), self._fewest, self.present[1])
        return np.column_stack([-np.expm1(-lead), count, _middle(points.sum(axis=1), least, most)])

    def nudge(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Each point after one move, if the limits allow that move.

        Some of a component, or all of it, goes to another or is taken out. Or some is added, or
        two components change places.
        """
        rows, count = np.arange(len(points)), len(points)
        among_present = random.random((count, 1)) < 0.4
        giver = (random.random(points.shape) + (points > 0)).argmax(axis=1)
        chances = random.random(points.shape) + (points > 0) * among_present
        chances[rows, giver] = -1
        taker = chances.argmax(axis=1)
        held = points[rows, giver]
        steps = np.floor((self.total[1] + 1) ** random.random(count)).astype(np.int64)
        kind = random.integers(5 if self.total[0] < self.total[1] else 3, size=count)
        passed = np.where(kind == 0, held - points[rows, taker], np.minimum(steps, held))
        moved = points.copy()
        moved[rows, giver] -= np.where(kind == 3, 0, passed)
        added = np.minimum(steps, self.total[1] - points.sum(axis=1))
        moved[rows, taker] += np.select([kind < 3, kind == 3], [passed, added])
        return np.where(self._holds(moved)[:, None], moved, points)

    def _holds(self, points: np.ndarray) -> np.ndarray:
        low, high = np.array(self.limits).T
        total, count = points.sum(axis=1), (points > 0).sum(axis=1)
        within = ((low <= points) & (points <= high)).all(axis=1)
        return within & (total == total.clip(*self.total)) & (count == count.clip(*self.present))

    @property
    def _fewest(self) -> int:
        return max(self.present[0], sum(low > 0 for low, _ in self.limits))

    def _room(self, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """With these components present, the limits of each amount, and those of their sum."""
        low, high = np.array(self.limits).T
        floor, ceiling = np.maximum(low, 1) * chosen, high * chosen
        least = np.maximum(floor.sum(axis=1), self.total[0])
        return floor, ceiling, least, np.minimum(ceiling.sum(axis=1), self.total[1])

    @cached_property
    def _completions(self) -> list[np.ndarray]:
        """For each component, the ways to finish from it, by components and steps already used."""
        steps = self.total[1] + 1
        ways = np.zeros((self.present[1] + 1, steps), dtype=object)
        ways[self.present[0] :, self.total[0] :] = 1
        tables, spent = [ways], np.arange(steps)
        for low, high in reversed(self.limits):
            before = np.zeros((len(ways), steps + 1), dtype=object)
            before[:-1, 1:] = np.cumsum(ways[1:], axis=1)
            first, last = (np.minimum(spent + n, steps) for n in (max(low, 1), high + 1))
            ways = before[:, last] - before[:, first] + ways * (low == 0)
            tables.append(ways)
        return tables[::-1]


def whole_numbers(unit: np.ndarray, low: int | np.ndarray, high: int | np.ndarray) -> np.ndarray:
    """Numbers from `low` to `high`, each of which gets an equal part of the unit interval."""
    return np.minimum(low + np.floor(unit * (high - low + 1)).astype(np.int64), high)


def _middle(numbers: np.ndarray, low: int | np.ndarray, high: int | np.ndarray) -> np.ndarray:
    """The inverse of `whole_numbers`."""
    return (numbers - low + 0.5) / np.maximum(high - low + 1, 1)


def _places(keys: np.ndarray) -> np.ndarray:
    return np.argsort(np.argsort(keys, axis=1, kind="stable"), axis=1)


def _share(spare: np.ndarray, weights: np.ndarray, room: np.ndarray) -> np.ndarray:
    """Each row's `spare` steps in proportion to its weights, with none given more than its room."""
    full = room == 0
    while True:
        free = np.where(full, 0, weights)
        left = spare - (room * full).sum(axis=1)
        exact = np.where(full, room, free * (left / np.maximum(free.sum(axis=1), 1e-300))[:, None])
        if not (exact > room).any():
            break
        full |= exact > room
    whole = np.floor(exact).astype(np.int64)
    by_remainder = _places(np.where(whole < room, whole - exact, np.inf))
    return whole + (by_remainder < (spare - whole.sum(axis=1))[:, None])
