"""What each of a set of calculations is, and the adsorption energies that follow from them."""

import json
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from operator import eq
from typing import Any

from ase import Atoms

from catalode.errors import CatalodeError
from catalode.readers.raw_file import loose
from catalode.science.surfaces import references
from catalode.science.surfaces.adsorbate import atom_counts, copies, counts_of, species_name
from catalode.science.surfaces.pairing import Slabs, one_species

_SAME_ENERGY = 0.005  # eV
_TRANSITION_STATE = re.compile(r"(?<![a-z])(ts|neb)(?![a-z])[^/]*(/[^/]*)?$", re.IGNORECASE)


@dataclass
class Run:
    """A structure, with what its file, its folders and the table state."""

    atoms: Atoms
    energy: float | None = None
    """The total one."""
    functional: str | None = None
    adsorbate: str | None = None
    spellings: Sequence[str] = ()
    """What names suggest that the adsorbate is."""
    gases: Sequence[str] = ()
    """The ones to take it against, if names say so."""


class CalculationSet:
    """A structure with a `stated` adsorption energy is no clean slab."""

    def __init__(
        self, name: str, runs: dict[str, Run], stated: set[str], gases: dict[str, float]
    ) -> None:
        self.name, self.runs, self.stated, self.given = name, runs, stated, gases
        self.gases = {
            path: references.gas_name(counts_of(run.atoms))
            for path, run in runs.items()
            if references.is_gas(run.atoms)
        }
        self.missing: dict[str, list[str]] = {}
        """The gases for want of which a structure has no adsorption energy."""
        self.slabs: dict[str, str] = {}
        self.ties: dict[str, list[str]] = {}
        self._given_for: dict[str, str] = {}
        solids = [path for path in runs if path not in self.gases]
        self.on_the_way = {p for p in solids if p not in stated and _TRANSITION_STATE.search(p)}
        bare = (path for path in solids if path not in stated and path not in self.on_the_way)
        candidates = Slabs({path: runs[path].atoms for path in bare})
        for path in solids:
            self._pair(path, candidates)
        self._clean = set(self.slabs.values()).union(*self.ties.values())

    def describe(self, path: str) -> dict[str, Any]:
        """Its slab's formula, its adsorbate and, if the energies allow, its reaction."""
        run, slab = self.runs[path], self.slabs.get(path)
        whole, named = counts_of(run.atoms), self._named(path)
        if slab:
            extra = whole - counts_of(self.runs[slab].atoms)
        else:
            present = (counts for counts in named.values() if counts < whole)
            extra = next(present, references.likely_adsorbate(whole))
        name = next((n for n, counts in named.items() if counts == extra), None)
        if name and not slab and set(extra) == {"H"}:
            extra, count = Counter(H=whole["H"]), 1
        else:
            name = name or self._species(path, extra)
            count = copies(extra, atom_counts(name))
        formula = "".join(f"{s}{n if n > 1 else ''}" for s, n in sorted((whole - extra).items()))
        fields = {"slab_formula": formula or None, "adsorbate": name or None}
        return fields | self._reaction(path, extra, {f"{name}star": count})

    def why_no_record(self, path: str, fields: dict[str, Any], any_energy: bool) -> str | None:
        """Of a structure with no adsorption energy. Where none has one, each is a record."""
        if path in self.gases:
            return f"a gas: {path}"
        if path in self.on_the_way:
            return f"a transition state or a path: {path}"
        if path in self.ties:
            first, second, *more = self.ties[path]
            others = f", as do {len(more)} more" if more else ""
            return (
                f"clean slabs tie: {path}, which {first} and {second} fit equally{others}. "
                "Keep one, put each in a folder with its own structures, or state the adsorbate"
            )
        is_clean = path in self._clean and (any_energy or path not in self.slabs)
        if is_clean or not fields["adsorbate"]:
            return f"a clean slab or a crystal: {path}"
        if self.runs[path].energy is not None and any_energy:
            lacking = " and ".join(self.missing.get(path, ["its clean slab"]))
            return f"no total energy for {lacking}: {path}"
        return f"no energy: {path}" if any_energy else None

    def notices(self) -> list[str]:
        lacking = self.missing.keys() - self._clean - self.stated
        names = sorted({gas for path in lacking for gas in self.missing[path]})
        text = (
            f"{self.name} has no total energy for {' and '.join(names)}, so {len(lacking):,} "
            "structures have no adsorption energy. Add the calculation, or give the energy in eV: "
            + " ".join(f"--gas {name}=..." for name in names)
        )
        return [text] if names else []

    def _named(self, path: str) -> dict[str, Counter[str]]:
        run = self.runs[path]
        names = filter(None, (run.adsorbate, *run.spellings))
        return {name: counts for name in names if (counts := atom_counts(name))}

    def _pair(self, path: str, candidates: Slabs) -> None:
        run = self.runs[path]
        found = candidates.closest(
            run.atoms,
            list(self._named(path).values()),
            lambda slab: _one_level(run.functional, self.runs[slab].functional),
        )
        found = _nearest(path, [it for it in found if self.runs[it].energy is not None] or found)
        formulas = {self.runs[slab].atoms.get_chemical_formula() for slab in found}
        if run.energy is not None and (len(formulas) > 1 or self._differ(found)):
            self.ties[path] = found
        if len(formulas) == 1:
            self.slabs[path] = found[0]

    def _species(self, path: str, extra: Counter[str]) -> str:
        """What the extra atoms are, once or several times."""
        if set(extra) == {"H"}:
            return "H"
        if path in self.slabs and math.gcd(*extra.values()) > 1:
            extra = one_species(self.runs[path].atoms, self.runs[self.slabs[path]].atoms) or extra
        spelt = (name for name, counts in self._named(path).items() if counts == extra)
        return next(spelt, species_name(extra))

    def _reaction(self, path: str, extra: Counter[str], products: dict[str, int]) -> dict[str, Any]:
        run, slab = self.runs[path], self.runs.get(self.slabs.get(path, ""))
        if path in self.ties or path in self.on_the_way:
            return {}
        if not slab or run.energy is None or slab.energy is None:
            return {}
        if (stated := atom_counts(run.adsorbate or "")) and not copies(extra, stated):
            return {}
        files = {
            gas: name
            for gas, name in self.gases.items()
            if self.runs[gas].energy is not None
            and _one_level(_without_u(run.functional), _without_u(self.runs[gas].functional))
        }
        at_hand = [*self.given, *files.values()]
        named = list(filter(None, map(references.read_gas, run.gases)))
        amounts = references.balance(extra, named) or references.balance(extra, at_hand, True)
        if missing := [gas for gas in amounts if gas not in at_hand]:
            self.missing[path] = missing
            return {}
        gases = sum(n * self._gas_energy(path, gas, files) for gas, n in amounts.items())
        return {
            "reactants": json.dumps({"star": 1} | {f"{gas}gas": n for gas, n in amounts.items()}),
            "products": json.dumps(products),
            "reaction_energy_ev": run.energy - slab.energy - gases,
        }

    def _gas_energy(self, path: str, gas: str, files: dict[str, str]) -> float:
        """A given energy stands in for any that the files hold, but only for one functional."""
        if gas in self.given:
            level = _without_u(self.runs[path].functional)
            if level and not _one_level(level, other := self._given_for.setdefault(gas, level)):
                raise CatalodeError(
                    f"{self.name} holds {other} and {level}, and one energy of {gas} cannot serve "
                    "both. Ingest each level of theory on its own."
                )
            return self.given[gas]
        found = _nearest(path, [each for each, name in files.items() if name == gas])
        if self._differ(found):
            raise CatalodeError(
                f"{self.name} has {gas} with different energies ({', '.join(found)}). "
                f"Ingest each level of theory on its own, or give one as --gas {gas}=..."
            )
        return min(self._energies(found))

    def _energies(self, paths: list[str]) -> list[float]:
        return [energy for path in paths if (energy := self.runs[path].energy) is not None]

    def _differ(self, paths: list[str]) -> bool:
        energies = self._energies(paths)
        return max(energies, default=0) - min(energies, default=0) > _SAME_ENERGY


def _nearest(path: str, others: list[str]) -> list[str]:
    """Those that share the most folders with `path`. A file of several structures counts as one."""

    def folders(each: str) -> list[str]:
        return re.sub(r"@(\d+)$", r"/\1", each).split("/")[:-1]

    shared = [sum(takewhile(bool, map(eq, folders(path), folders(it)))) for it in others]
    most = max(shared, default=0)
    return [other for other, count in zip(others, shared, strict=True) if count == most]


def _one_level(first: str | None, second: str | None) -> bool:
    return not first or not second or loose(first) == loose(second)


def _without_u(functional: str | None) -> str | None:
    """A Hubbard U acts on no atom of a gas."""
    return functional and re.sub(r"[-_+ ]+U\b.*", "", functional, flags=re.IGNORECASE)
