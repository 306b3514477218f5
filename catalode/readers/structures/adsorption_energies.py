"""What each of a set of calculations is, and the adsorption energies that follow from them."""

import json
from collections import Counter
from collections.abc import Container, Iterable
from typing import Any

from ase import Atoms

from catalode.errors import CatalodeError
from catalode.science.surfaces import references
from catalode.science.surfaces.adsorbate import atom_counts, species_name

_SAME_ENERGY = 0.005  # eV


class CalculationSet:
    """`energies` are total ones. A structure with a `stated` adsorption energy is no clean slab."""

    def __init__(
        self, name: str, atoms: dict[str, Atoms], energies: dict[str, float], stated: Container[str]
    ) -> None:
        self.name, self.energies = name, energies
        self.gases = {p: references.gas_name(a) for p, a in atoms.items() if references.is_gas(a)}
        solids = {path: each for path, each in atoms.items() if path not in self.gases}
        bare = {path: each for path, each in solids.items() if path not in stated}
        self.slabs = references.clean_slabs(solids, bare)
        self._clean = set(self.slabs.values()) - set(self.slabs)
        self._counts = {path: references.counts_of(each) for path, each in atoms.items()}

    def describe(self, path: str, spellings: Iterable[str]) -> dict[str, Any]:
        """Fields of the adsorption collection. `spellings` are what the adsorbate may be called."""
        whole, slab = self._counts[path], self.slabs.get(path)
        named = {name: atom_counts(name) for name in spellings}
        present = (counts for counts in named.values() if Counter() < counts < whole)
        extra = (
            whole - self._counts[slab]
            if slab
            else next(present, references.likely_adsorbate(whole))
        )
        name, count = next((n for n, counts in named.items() if counts == extra), None), 1
        if not name:
            name, count = ("H", extra["H"]) if set(extra) == {"H"} else (species_name(extra), 1)
        elif not slab and set(extra) == {"H"}:
            extra["H"] = whole["H"]
        formula = "".join(f"{s}{n if n > 1 else ''}" for s, n in sorted((whole - extra).items()))
        fields = {"slab_formula": formula or None, "adsorbate": name or None}
        return fields | self._reaction(path, extra, {f"{name}star": count})

    def why_no_record(self, path: str, fields: dict[str, Any], any_energy: bool) -> str | None:
        """Of a structure with no adsorption energy. Where none has one, each is a record."""
        if path in self.gases:
            return f"a gas: {path}"
        if not fields["adsorbate"] or path in self._clean:
            return f"a clean slab or a crystal: {path}"
        if path in self.energies and any_energy:
            lacking = "gases" if self.slabs.get(path) in self.energies else "clean slab"
            return f"no total energy for its {lacking}: {path}"
        return f"no energy: {path}" if any_energy else None

    def _reaction(self, path: str, extra: Counter[str], products: dict[str, int]) -> dict[str, Any]:
        slab, energy = self.slabs.get(path), self.energies
        if path not in energy or slab not in energy:
            return {}
        amounts = references.balance(extra, [gas for p, gas in self.gases.items() if p in energy])
        if amounts is None:
            return {}
        gases = sum(amount * self._gas_energy(gas) for gas, amount in amounts.items())
        return {
            "reactants": json.dumps({"star": 1} | {f"{gas}gas": n for gas, n in amounts.items()}),
            "products": json.dumps(products),
            "reaction_energy_ev": energy[path] - energy[str(slab)] - gases,
        }

    def _gas_energy(self, gas: str) -> float:
        found = {path: e for path, e in self.energies.items() if self.gases.get(path) == gas}
        if max(found.values()) - min(found.values()) > _SAME_ENERGY:
            raise CatalodeError(
                f"{self.name} has {gas} with different energies ({', '.join(found)}). "
                "Ingest each level of theory on its own."
            )
        return min(found.values())
