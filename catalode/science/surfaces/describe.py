"""Derivations that describe a surface and its site, from a structure or from labels alone."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from ase import Atoms

from catalode.errors import CatalodeError
from catalode.science.composition import fraction_matrix, to_key, to_keys
from catalode.science.derivation import derivation
from catalode.science.surfaces import features, soundness
from catalode.science.surfaces.adsorbate import adsorbed_hydrogen
from catalode.science.surfaces.alloys import HIGHEST_INDEX, Alloy, alloy_of, read_surface
from catalode.science.surfaces.environment import Environment, Shares, environment_of
from catalode.science.surfaces.geometry import from_text, is_idealised
from catalode.science.surfaces.labels import Facet, Label, read_facet, read_label, spell
from catalode.science.surfaces.reactions import frame
from catalode.science.surfaces.shells import Bonds, Shells
from catalode.science.surfaces.slabs import Miller

Row = dict[str, Any]
_TEXT, _NUMBER = pl.String, pl.Float64
_COMPOSITIONS = {"site_atoms": "atoms", "under_atoms": "under", "neighbour_atoms": "neighbours"}


class _Adsorbed(NamedTuple):
    atoms: Atoms
    slab: Atoms | None
    bonds: Bonds
    sites: list[Shells]


@derivation
def structure(text: pl.Series) -> pl.DataFrame:
    """Each geometry's `formula`, its number of `atoms`, and whether it is `idealised`."""
    rows: list[Row] = []
    for each in text:
        try:
            atoms = from_text(each)
            row = {"formula": atoms.get_chemical_formula("metal")}
            rows.append(row | {"atoms": len(atoms), "idealised": is_idealised(atoms)})
        except CatalodeError as error:
            rows.append({"severity": "error", "cause": "not a geometry", "message": str(error)})
    return frame(rows, formula=_TEXT, atoms=pl.Int64, idealised=pl.Boolean)


@derivation
def surface(surfaces: pl.Series, slab_formulas: pl.Series) -> pl.DataFrame:
    """The `composition` (the slab's, if that is known) and its chemical `system`."""
    rows = []
    for name, slab in zip(surfaces, slab_formulas, strict=True):
        row: Row = {}
        if shares := _composition(name, slab):
            row = {"composition": _key(shares), "system": "-".join(sorted(shares))}
        elif name:
            message = f'"{name}" is not a formula. Give one, such as Pt3Ni, or a slab_formula.'
            row = {"cause": "surface has no composition", "message": message}
        rows.append(row)
    return frame(rows, composition=_TEXT, system=_TEXT)


@derivation
def site(*columns: Any) -> pl.DataFrame:
    """A site's environment: from its H structure if there is one, and otherwise from its label.

    The inputs are site, surface, slab_formula, facet, then those of `relaxed_site`.
    """
    labels = zip(*columns[:4], strict=True)
    rows = [
        _observed(found) if found and found.sites else _labelled(*stated)
        for stated, found in zip(labels, _adsorbed(*columns[4:]), strict=True)
    ]
    texts = dict.fromkeys(("site", "site_type", "stacking", "placement", *_COMPOSITIONS), _TEXT)
    return frame(rows, **texts, gcn=_NUMBER)


@derivation
def relaxed_site(*columns: Any) -> pl.DataFrame:
    """The paper's features of each H structure, its `cell_coverage`, and any `defect`.

    The inputs are structure_id, slab_id, adsorbate and site_rule, then the structures.
    """
    rows: list[Row] = []
    for found in _adsorbed(*columns):
        row: Row = {}
        if found:
            row["defect"] = soundness.defect(found.bonds, found.slab)
            row["cell_coverage"] = soundness.coverage(found.bonds, found.slab)
            if found.sites:
                row |= features.features_of(found.atoms, found.sites)
            else:
                row["defect"] = row["defect"] or "no atom is within the cutoff of H"
        rows.append(row)
    return frame(rows, defect=_TEXT, **dict.fromkeys(("cell_coverage", *features.NAMES), _NUMBER))


@derivation
def contrasts(site_atoms: pl.Series, under_atoms: pl.Series, whole: pl.Series) -> pl.DataFrame:
    """How a site stands out from its surface.

    `main` is the site's commonest element (or those that tie) and `other` the rest of the surface.
    `main_share` is the main element's fraction of the surface, and `under_contrast` runs from 0,
    where the atoms beneath are those of the site, to 1.
    """
    site, under, surface = map(fraction_matrix, (site_atoms, under_atoms, whole))
    known = site.sum(axis=1) * surface.sum(axis=1) > 0
    main = (site > site.max(axis=1, keepdims=True) - 1e-4) & known[:, None]
    other = surface * ~main * known[:, None]
    other = np.where(other.any(axis=1, keepdims=True), other, main)
    numbers = {
        "purity": site.max(axis=1),
        "main_share": (surface * main).sum(axis=1) / main.sum(axis=1).clip(1),
        "under_contrast": np.where(under.any(axis=1), abs(site - under).sum(axis=1) / 2, np.nan),
    }
    return pl.DataFrame(
        {"main": to_keys(main.astype(float)), "other": to_keys(other)}
        | {name: np.where(known, values.round(5), np.nan) for name, values in numbers.items()}
    )


def environment_fields(environment: Environment, placement: str = "definite") -> Row:
    """An environment as the fields of the adsorption collection."""
    row = {name: _key(getattr(environment, part)) for name, part in _COMPOSITIONS.items()}
    return row | {
        "site_type": environment.site_type,
        "stacking": environment.stacking,
        "gcn": round(environment.gcn, 4),
        "placement": placement,
    }


def idealised(
    label: str | None,
    name: str | None,
    slab: str | None,
    facet: str | None,
    strain_pct: float | None,
) -> list[Atoms]:
    """The unrelaxed slab with H on each site that a record's labels fit, if they place any."""
    named = _named_site(label, name, slab, read_facet(facet or ""))
    try:
        sites = Alloy.sites(*named) if named else []
    except CatalodeError:
        return []
    return [site.strained(1 + (strain_pct or 0) / 100).adsorbed() for site in sites]


def _adsorbed(
    ids: pl.Series,
    slab_ids: pl.Series,
    adsorbates: pl.Series,
    rules: pl.Series,
    structures: pl.DataFrame,
) -> Iterator[_Adsorbed | None]:
    texts = dict(structures.select("structure_id", "geometry").iter_rows())
    for own, clean, adsorbate, rule in zip(ids, slab_ids, adsorbates, rules, strict=True):
        if adsorbate != "H" or own not in texts:
            yield None
            continue
        atoms, slab = from_text(texts[own]), from_text(texts[clean]) if clean in texts else None
        hydrogen = adsorbed_hydrogen(atoms, slab)
        bonds = Bonds(atoms)
        sites = [found for atom in hydrogen if (found := bonds.shells(atom, rule or "ratio"))]
        yield _Adsorbed(atoms, slab, bonds, sites) if len(hydrogen) else None


def _observed(found: _Adsorbed) -> Row:
    """Of several H atoms, the first in the order of their labels, which no reordering changes."""
    environments = (environment_of(found.atoms, shells) for shells in found.sites)
    rows = [
        environment_fields(each) | {"site": spell(each, list(found.atoms.symbols[shells.site]))}
        for each, shells in zip(environments, found.sites, strict=True)
    ]
    return min(rows, key=lambda row: (row["site"], row["gcn"]))


def _labelled(text: str | None, name: str | None, slab: str | None, facet_text: str | None) -> Row:
    facet = read_facet(facet_text or "")
    row: Row = {"site": _site_in(facet)}
    if not (named := _named_site(text, name, slab, facet)):
        return row
    try:
        return row | environment_fields(*Alloy.environment(*named))
    except CatalodeError as error:
        message = f'"{text or row["site"]}" is not a site of {name} ({facet_text}). {error}'
        return row | {"cause": "site not on this surface", "message": message}


def _named_site(
    text: str | None, name: str | None, slab: str | None, facet: Facet | None
) -> tuple[Alloy, Miller, Label] | None:
    label, alloy = read_label(text or _site_in(facet) or ""), alloy_of(*_read_surface(name))
    if not (label and facet and alloy) or facet.note != _site_in(facet):
        return None
    if _key(_composition(name, slab)) != _key(_read_surface(name)[0]):
        return None
    return None if max(map(abs, facet.miller)) > HIGHEST_INDEX else (alloy, facet.miller, label)


def _site_in(facet: Facet | None) -> str | None:
    return facet.note if facet and facet.note and read_label(facet.note) else None


def _composition(name: str | None, slab: str | None) -> Shares:
    return _read_surface(slab)[0] or _read_surface(name)[0]


@lru_cache(maxsize=4096)
def _read_surface(text: str | None) -> tuple[Shares, str | None]:
    return read_surface(text) if text else ({}, None)


def _key(shares: Shares) -> str | None:
    return _cached_key(tuple(shares.items())) if shares else None


@lru_cache(maxsize=4096)
def _cached_key(shares: tuple[tuple[str, float], ...]) -> str:
    return to_key(dict(shares))
