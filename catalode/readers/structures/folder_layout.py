"""What the folders above a calculation say of it.

The cathub package lays a study out as `publication/code/functional/Pt_fcc/111/reaction/`, with a
`gas` folder beside the surfaces. Any part of that is read, and so are `Pt(111)` and `Pt_111`.
"""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from catalode.science.surfaces.adsorbate import LIGHT, atom_counts
from catalode.science.surfaces.labels import read_facet

_FUNCTIONAL = re.compile(
    r"(LDA|PW91|(R|rev)?PBE(0|sol)?|m?BEEF|r2?SCAN|(?-i:SCAN)|HSE(0[36])?|B3LYP|(rev)?TPSS|M06-?L?"
    r"|opt(B8[68]b?|PBE)|vdW-?DF2?)([-_+ ]?(vdW|D[234](-?BJ)?|U|rVV10))*",
    re.IGNORECASE,
)
_FORMULA = r"(?:[A-Z][a-z]?\d*)+?"
_SURFACE = re.compile(
    rf"(?P<formula>{_FORMULA})(?:[-_](?P<phase>[A-Za-z]\w*?))?(?:/|[-_ ]?\(|[-_ ]|(?<=[A-Za-z]))"
    r"(?P<facet>(?:-?\dx?){3,4})\)?(?:[-_](?P<note>[^/]+))?/"
)
_SPECIES = re.compile(r"-?[\d.]*(?P<name>[A-Z]\w*?)(?P<state>gas|star)?(?:@(?P<site>.+))?")
_DOI = re.compile(rb"""doi["']?\s*:\s*["']?(10\.\d+/[^\s"',]+)""")
_STUDY = "publication.txt"


@dataclass
class Layout:
    surface: dict[str, str] = field(default_factory=dict)
    """`surface` and `facet`, or neither."""
    study: dict[str, str] = field(default_factory=dict)
    """Any of `functional`, `dft_code` and `doi`."""
    sites: dict[str, str | None] = field(default_factory=dict)
    """The adsorbed species of the reaction that names its folder, each with its site."""
    gases: list[str] = field(default_factory=list)
    """Those of that reaction."""


def read_layouts(
    name: str, counts: Mapping[str, Counter[str]], files: Mapping[str, bytes]
) -> dict[str, Layout]:
    """For each path of `counts`. The `name` of the whole set counts as the outermost folder."""
    top = re.sub(r"\.(zip|tar)$", "", name)
    layouts, series = {}, defaultdict(list)
    for path, atoms in counts.items():
        *folders, _ = f"{top}/{path}".split("/")
        layouts[path] = layout = Layout(study=_study(folders, files))
        _add_reaction(layout, folders)
        for depth in reversed(range(len(folders))):
            found = _SURFACE.match("/".join([*folders[depth:], ""]))
            if found and _names_surface(found, atoms):
                series[*folders[:depth], found["formula"]].append((layout, _surface(found)))
                break
    # Beside Pt/002 or Pt/400, the folder Pt/001 numbers a run and is no facet.
    for members in series.values():
        if all(surface for _, surface in members):
            for layout, surface in members:
                layout.surface = surface
    return layouts


def _study(folders: list[str], files: Mapping[str, bytes]) -> dict[str, str]:
    """Two levels under a publication, any name is a functional's. Elsewhere only a usual one."""
    usual = next(filter(_FUNCTIONAL.fullmatch, reversed(folders)), None)
    study = {"functional": usual} if usual else {}
    for depth in range(1, len(folders) + 1):
        if (text := files.get("/".join([*folders[1:depth], _STUDY]))) is not None:
            study |= {"doi": doi[1].decode("latin-1")} if (doi := _DOI.search(text)) else {}
            below = folders[depth:]
            if len(below) > 2 and not _SURFACE.match("/".join([*below[:2], ""])):
                study |= {"dft_code": below[0], "functional": below[1]}
    return study


def _add_reaction(layout: Layout, folders: list[str]) -> None:
    """From a folder such as `H2Ogas_-0.5H2gas_star__OHstar@top`."""
    name = next((it for it in reversed(folders) if "__" in it and "star" in it), "")
    for found in filter(None, map(_SPECIES.fullmatch, name.split("_"))):
        if found["state"] == "gas":
            layout.gases.append(found["name"])
        elif atom_counts(found["name"]):
            layout.sites[found["name"]] = found["site"]


def _names_surface(found: re.Match[str], atoms: Counter[str]) -> bool:
    """It names every metal of the cell and no other element, and Pt100 is no count of atoms."""
    named = set(atom_counts(found["formula"]))
    metals = set(atoms) - LIGHT
    counted = found[0].startswith(found["formula"] + found["facet"]) and found["facet"] in map(
        str, atoms.values()
    )
    return metals <= named <= set(atoms) and bool(metals) and not counted


def _surface(found: re.Match[str]) -> dict[str, str]:
    indices = found["facet"].replace("x", "")
    if not (facet := read_facet(indices)) or math.gcd(*facet.miller) != 1:
        return {}
    phase = None if (found["phase"] or "fcc").lower() == "fcc" else found["phase"]
    return {
        "surface": "-".join(filter(None, (found["formula"], phase))),
        "facet": "-".join(filter(None, (indices, found["note"]))),
    }
