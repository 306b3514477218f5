"""Surfaces that a composition alone defines: fcc metals, L1₂ A₃B and L1₀ AB alloys.

A is the majority element or, in AB, the one written first. Facets of L1₀ refer to its two-atom
tetragonal cell, as in Mamun et al., whose (101) is the close-packed face.
"""

import math
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ase import Atoms

from catalode.errors import CatalodeError, unknown
from catalode.science.elements import INDEX, NON_METALS, element_table
from catalode.science.formula import FormulaError, parse_formula
from catalode.science.surfaces.environment import Environment, Shares, blend, shares
from catalode.science.surfaces.labels import Label, read_label
from catalode.science.surfaces.sites import Site, facet_sites
from catalode.science.surfaces.slabs import Miller

_MINORITY_SHARE = {"fcc": 0.0, "L12": 0.25, "L10": 0.5}
_PHASE = re.compile(r"(.+?)[-_ ](fcc|bcc|hcp|a1|a2|a3|b2|l1_?[02₀₂]|d0_?\d+)", re.IGNORECASE)
_CLOSE_PACKED = re.compile(r"fcc|a1|l1.+", re.IGNORECASE)
HIGHEST_INDEX = 3
_ALIKE = 1.0  # in generalised coordination, which spans 0.55 on fcc (111)
# Sites are found once for each lattice and facet, on a pair of metals of one size.
_STAND_INS = ("Pt", "Ir")


class Alloy(NamedTuple):
    lattice: str
    a: str
    b: str

    @property
    def name(self) -> str:
        return {"fcc": self.a, "L12": f"{self.a}3{self.b}", "L10": self.a + self.b}[self.lattice]

    @property
    def close_packed(self) -> Miller:
        return (1, 0, 1) if self.lattice == "L10" else (1, 1, 1)

    @property
    def edge(self) -> float:
        """Of the four-atom cube, from the mean of the elements' volumes per atom (Vegard)."""
        volumes = element_table()["GSvolume_pa"]
        share = _MINORITY_SHARE[self.lattice]
        volume = (1 - share) * volumes[INDEX[self.a]] + share * volumes[INDEX[self.b]]
        return float((4 * volume) ** (1 / 3))

    def crystal(self) -> Atoms:
        """The conventional cell."""
        edge = self.edge
        if self.lattice == "L10":
            cell = [edge / math.sqrt(2), edge / math.sqrt(2), edge]
            places = [(0.0, 0.0, 0.0), (0.5, 0.5, 0.5)]
            return Atoms([self.a, self.b], scaled_positions=places, cell=cell, pbc=True)
        places = [(0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0), (0, 0, 0)]
        return Atoms([*[self.a] * 3, self.b], scaled_positions=places, cell=[edge] * 3, pbc=True)

    def facet(self, miller: Miller) -> Miller:
        """(111) of L1₀ is taken as most papers mean it, for the close-packed face."""
        return self.close_packed if miller == (1, 1, 1) else miller

    def site_labels(self, miller: Miller) -> dict[str, int]:
        """The label of every distinct site, in A and B, with the number of its termination."""
        return _labels(self.lattice, self.facet(miller))

    def environment(self, miller: Miller, label: Label) -> tuple[Environment, str]:
        """The site's environment, and how well the label places it.

        A label that fits several sites gets their mean, unless they are too unlike to have one.
        """
        found, placement = _mean_environment(self.lattice, self.facet(miller), self._stated(label))
        elements = {"A": self.a, "B": self.b}
        parts = {
            part: {elements[role]: share for role, share in getattr(found, part).items()}
            for part in ("atoms", "under", "neighbours")
        }
        return found._replace(**parts), placement  # type: ignore[arg-type]

    def site(self, miller: Miller, label: str) -> Site:
        """One of `site_labels`, built with this alloy's own atoms and lattice constant."""
        place = list(self.site_labels(miller)).index(label)
        return self._built(_template(self.lattice, self.facet(miller))[place])

    def sites(self, miller: Miller, label: Label) -> list[Site]:
        """The sites whose mean is the label's `environment`, each built as by `site`."""
        fitting, _ = _fitting(self.lattice, self.facet(miller), self._stated(label))
        return [self._built(site) for site in fitting]

    def _stated(self, label: Label) -> Label:
        """The label in A and B."""
        roles = {self.b: "B", self.a: "A", "A": "A"} | ({} if self.a == self.b else {"B": "B"})
        if not {*label.atoms, label.under or "A"} <= set(roles):
            raise CatalodeError(f"It names an atom that {self.name} does not have.")
        atoms = tuple(sorted(roles[symbol] for symbol in label.atoms))
        return label._replace(atoms=atoms, under=roles.get(label.under or ""))

    def _built(self, site: Site) -> Site:
        scale = self.edge / _stand_in(self.lattice).edge
        return site.rebuilt(dict(zip(_STAND_INS, (self.a, self.b), strict=True)), scale)


def read_surface(text: str) -> tuple[Shares, str | None]:
    """The composition in a name such as `Ag3In-fcc`, in the order written, and the phase."""
    named = _PHASE.fullmatch(text)
    try:
        return parse_formula(named[1] if named else text), named[2] if named else None
    except FormulaError:
        return {}, None


def alloy_of(composition: Shares, phase: str | None = None) -> Alloy | None:
    """The ordered alloy of this composition, unless it has none or the phase says otherwise."""
    if (phase and not _CLOSE_PACKED.fullmatch(phase)) or NON_METALS & set(composition):
        return None
    if not 1 <= len(composition) <= 2:
        return None
    ranked = sorted(composition, key=lambda symbol: -round(composition[symbol], 3))
    for lattice, share in _MINORITY_SHARE.items():
        if abs(1 - composition[ranked[0]] - share) < 1e-3:
            return Alloy(lattice, ranked[0], ranked[-1] if share else ranked[0])
    return None


def check_elements(symbols: Iterable[str]) -> None:
    for symbol in symbols:
        if symbol not in INDEX:
            raise unknown("element", symbol, INDEX)


def binaries(metals: list[str]) -> list[Alloy]:
    """Each metal, and A₃B, AB and AB₃ of each pair."""
    check_elements(metals)
    if others := sorted(NON_METALS & set(metals)):
        raise CatalodeError(f"{others[0]} is no metal. Give its compounds as CIF or POSCAR files.")
    metals = sorted(set(metals))
    return [
        Alloy(lattice, a, b)
        for a in metals
        for b in metals
        for lattice in (["fcc"] if a == b else ["L12", "L10"] if a < b else ["L12"])
    ]


def _stand_in(lattice: str) -> Alloy:
    return Alloy(lattice, _STAND_INS[0], _STAND_INS[lattice != "fcc"])


@cache
def _template(lattice: str, miller: Miller) -> list[Site]:
    return facet_sites(_stand_in(lattice).crystal(), miller)


@cache
def _labels(lattice: str, miller: Miller) -> dict[str, int]:
    return {_in_roles(site.label): site.termination for site in _template(lattice, miller)}


def _in_roles(label: str) -> str:
    def atoms(found: re.Match[str]) -> str:
        return "_".join(sorted("AB"[_STAND_INS.index(each)] for each in found[0].split("_")))

    symbol = f"(?:{'|'.join(_STAND_INS)})"
    return re.sub(f"{symbol}(?:_{symbol})*", atoms, label)


@cache
def _fitting(lattice: str, miller: Miller, label: Label) -> tuple[list[Site], bool]:
    """The sites that fit, and whether any does. After a reconstruction the closest stand in."""
    stated = {
        "site_type": label.site_type,
        "atoms": label.atoms,
        "stacking": label.stacking,
        "under": label.under,
        "number": label.number if label.atoms else None,
    }
    sites, ideal = _template(lattice, miller), True
    for part, value in stated.items():
        fitting = [s for s in sites if getattr(read_label(_in_roles(s.label)), part) == value]
        if value:
            sites, ideal = fitting or sites, ideal and bool(fitting)
    gcns = [site.environment.gcn for site in sites]
    if max(gcns) - min(gcns) > _ALIKE:
        raise CatalodeError("It could be any of several sites. See `catalode surfaces sites`.")
    return sites, ideal


@cache
def _mean_environment(lattice: str, miller: Miller, label: Label) -> tuple[Environment, str]:
    """In A and B."""
    sites, ideal = _fitting(lattice, miller, label)

    def mean(part: str) -> Shares:
        total = blend((getattr(site.environment, part), 1 / len(sites)) for site in sites)
        return {_in_roles(symbol): share for symbol, share in total.items()}

    stackings = {site.environment.stacking for site in sites}
    environment = Environment(
        site_type=label.site_type,
        stacking=label.stacking or (stackings.pop() if ideal and len(stackings) == 1 else None),
        atoms=shares(label.atoms) or mean("atoms"),
        under={label.under: 1.0} if label.under else mean("under"),
        neighbours=mean("neighbours"),
        gcn=sum(site.environment.gcn for site in sites) / len(sites),
    )
    if not label.atoms and len(sites) > 1:
        return environment, "vague"
    return environment, "reconstructed" if not ideal else "tilted" if label.tilted else "definite"
