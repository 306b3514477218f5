"""The site features, written as plainly as ASE's `neighbor_list` allows, to check the fast ones."""

import math
from collections import defaultdict
from functools import cache

from ase.data import chemical_symbols, covalent_radii
from ase.neighborlist import neighbor_list

from catalode.science.elements import element_table


def plain_features(atoms, rule="ratio", reach=4.0):
    """Of a structure with one H atom. An image is an atom's index and its shift of cells."""
    h = atoms.get_chemical_symbols().index("H")
    pairs = defaultdict(list)
    for i, j, d, shift in zip(
        *(a.tolist() for a in neighbor_list("ijdS", atoms, reach)), strict=True
    ):
        if j != h:
            pairs[i].append((j, tuple(shift), d))
    shortest = {i: min(d for *_, d in found) for i, found in pairs.items()}

    def bonded(i):
        return [(j, s) for j, s, d in pairs[i] if d <= 1.25 * (shortest[i] + shortest[j]) / 2]

    limit = 1.2 * shortest[h] if rule == "ratio" else 2.4
    site = {(j, shift): d for j, shift, d in pairs[h] if d <= limit}
    neighbours = {
        (j, tuple(a + b for a, b in zip(own, shift, strict=True)))
        for i, own in site
        for j, shift in bonded(i)
    } - set(site)

    features = {}
    for shell, images in (("0", site), ("1", neighbours), ("", [*site, *neighbours])):
        rows = [_properties(atoms.numbers[i]) for i, _ in images]
        for name in rows[0]:
            features[name.format(shell)] = _geometric_mean([row[name] for row in rows])
    in_bulk = {1: 12, 2: 18, 3: 22, 4: 26, 5: 30, 6: 34}[len(site)]
    features["cn"] = sum(len(bonded(i)) for i, _ in neighbours) / in_bulk
    features["l_bond_angstrom"] = _geometric_mean(list(site.values()))
    features["phi"] = features["nd0"] ** 2 / features["psi0"]
    return features


def relaxed_structures(data):
    """The labelled H structures of the two public archives."""
    from catalode.readers import read as read_table
    from catalode.science.surfaces.geometry import from_text

    found = []
    for name in ("simple_adsorbate_db.zip", "HER-with-PGMs_OUTPUTS.tar.gz"):
        table = read_table(data / "adsorption" / name)
        geometries = dict(table.related["structures"].frame.iter_rows())
        found += [
            from_text(geometries[i]) for i in table.frame.filter(adsorbate="H")["structure_id"]
        ]
    return found


def _geometric_mean(values):
    return math.prod(values) ** (1 / len(values))


@cache
def _properties(number):
    element = element_table().filter(symbol=chemical_symbols[number]).row(0, named=True)
    return {
        "nd{}": element["NdValence"],
        "np{}": element["NpValence"],
        "ns{}": element["NsValence"],
        "out_e{}": element["Column"] if element["Column"] <= 12 else element["Column"] - 10,
        "psi{}": element["pauling_electronegativity"],
        "first_ie{}_ev": element["first_ionisation_ev"],
        "r{}_angstrom": covalent_radii[number],
    }
