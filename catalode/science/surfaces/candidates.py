"""Every distinct site of some surfaces, as rows to predict and as structures to relax."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import polars as pl
from ase import Atoms

from catalode.errors import CatalodeError
from catalode.science.surfaces import slabs
from catalode.science.surfaces.alloys import (
    HIGHEST_INDEX,
    Alloy,
    alloy_of,
    check_elements,
    read_surface,
)
from catalode.science.surfaces.describe import environment_fields
from catalode.science.surfaces.labels import read_facet, spell_facet
from catalode.science.surfaces.sites import Site, facet_sites, slab_sites

SURFACE = ("file", "surface", "facet", "termination")
"""The columns that tell one surface from another. Only structures have a `file`."""


@dataclass
class Candidates:
    facets: Sequence[str] = ()
    """By default, an alloy's close-packed facet, and a crystal's with indices up to 1."""
    exclude: Sequence[str] = ()
    """Elements that no surface may hold."""
    _rows: list[dict[str, Any]] = field(default_factory=list)
    _alloys: set[Alloy] = field(default_factory=set)
    _builders: list[Callable[[], Site]] = field(default_factory=list)

    def __post_init__(self) -> None:
        check_elements(self.exclude)

    def add_alloys(self, alloys: Iterable[Alloy]) -> None:
        millers = self._millers()
        for alloy in alloys:
            if {alloy.a, alloy.b} & set(self.exclude) or alloy in self._alloys:
                continue
            self._alloys.add(alloy)
            for miller in dict.fromkeys(map(alloy.facet, millers or [alloy.close_packed])):
                surface = {"surface": alloy.name, "facet": spell_facet(miller)}
                for label, termination in alloy.site_labels(miller).items():
                    self._rows.append(surface | {"termination": termination, "site": label})
                    self._builders.append(partial(alloy.site, miller, label))

    def add_formula(self, formula: str) -> None:
        if not (alloy := alloy_of(*read_surface(formula))):
            raise CatalodeError(
                f'"{formula}" is no file, and no metal, A3B or AB alloy such as Pt, Pt3Ni or PtNi. '
                "Give any other material as a CIF or POSCAR file."
            )
        self.add_alloys([alloy])

    def add_structure(self, file: str, atoms: Atoms) -> None:
        """A slab as it is, or each termination of a bulk crystal's facets."""
        if set(atoms.symbols) & set(self.exclude):
            return
        name = atoms.get_chemical_formula("metal", empirical=True)
        found: dict[str | None, list[Site]]
        try:
            if slabs.is_slab(atoms):
                found = {None: slab_sites(slabs.upright(atoms))}
            else:
                crystal = slabs.conventional(atoms)
                millers = self._millers() or slabs.low_index_facets(crystal)
                found = {spell_facet(miller): facet_sites(crystal, miller) for miller in millers}
        except CatalodeError as error:
            raise CatalodeError(f"{file}: {error}") from None
        for facet, sites in found.items():
            for site in sites:
                row = {"file": file, "surface": name, "facet": facet}
                row |= {"termination": site.termination, "site": site.label}
                self._rows.append(row | environment_fields(site.environment))
                self._builders.append(partial(lambda built: built, site))

    def table(self) -> pl.DataFrame:
        """A row for each site. Its place in this table is what `site` takes."""
        if not self._rows:
            raise CatalodeError("No surface is left. Name more elements, or exclude fewer.")
        table = pl.DataFrame(self._rows, infer_schema_length=None)
        first = [name for name in (*SURFACE, "site") if name in table]
        return table.select(*first, pl.exclude(first), adsorbate=pl.lit("H")).cast({"facet": str})

    def site(self, place: int) -> Site:
        return self._builders[place]()

    def _millers(self) -> list[slabs.Miller]:
        millers = []
        for text in self.facets:
            facet = read_facet(text)
            if (
                not facet
                or facet.note
                or "%" in text
                or max(map(abs, facet.miller)) > HIGHEST_INDEX
            ):
                raise CatalodeError(
                    f'"{text}" is not a facet. Give indices up to {HIGHEST_INDEX}, such as 111.'
                )
            millers.append(facet.miller)
        return list(dict.fromkeys(millers))
