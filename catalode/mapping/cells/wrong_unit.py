"""Catch a column that is likely in another unit than it claims: fractions for %, K for °C."""

import math

import polars as pl

from catalode.schema.field import Field
from catalode.schema.units.convert import SAME, Conversion, conversion, convertible, same_unit

SAMPLE = 5000
FEWEST_ODD_VALUES = 3
FEWEST_FRACTIONS = 5
FEWEST_KELVINS = 5

# Units that get mixed up, and the share of a column that must be implausible before it is
# doubted. A shift by 273 leaves much of a temperature column plausible; a factor does not.
_CONFUSED = [
    (("K", "°C"), 0.25),
    (("fraction", "%", "ppm"), 0.5),
    (("J/mol", "kJ/mol", "eV", "meV"), 0.8),
    (("J/mol/K", "kJ/mol/K"), 0.8),
    (("bar", "kPa", "Pa"), 0.8),
    (("nm", "µm"), 0.8),
    (("g", "mg"), 0.8),
    (("L", "mL"), 0.8),
]


def likelier_unit(values: pl.Series, unit: str, convert: Conversion, field: Field) -> str | None:
    """A unit in which `values` fit the field's usual range much better than in `unit`."""
    limits = field.plausible or field.range
    if limits is None or (field.unit is None and unit == "-" and limits[1] > 1):
        return None  # A plain number can only be mistaken for a share.
    sample = values.gather_every(max(1, len(values) // SAMPLE)).drop_nulls()
    sample = sample.filter(sample != 0)

    def outside(convert: Conversion) -> pl.Series:
        read = sample if convert == SAME else pl.Series(convert(sample.to_numpy()))
        return sample.filter(~read.is_between(*limits))

    if convert == SAME and same_unit(unit, "%") and _are_fractions(sample, field):
        return "fraction"
    if same_unit(unit, "°C") and _are_kelvins(sample):
        return "K"
    odd = outside(convert)
    if len(odd) < FEWEST_ODD_VALUES:
        return None
    target = field.unit or "fraction"
    for rivals, share in _CONFUSED:
        if len(odd) >= share * len(sample) and convertible(rivals[0], target):
            for rival in _by_likeness(rivals, unit) if field.unit or limits[1] <= 1 else ():
                if len(outside(conversion(rival, target))) <= 0.05 * len(sample):
                    return rival
    return None


def mistaken_for(unit: str) -> list[str]:
    """`unit`, and then those of its kind that people also use."""
    kin = (it for rivals, _ in _CONFUSED for it in rivals if convertible(it, unit))
    return [unit, *(it for it in kin if not same_unit(it, unit))]


def _by_likeness(rivals: tuple[str, ...], unit: str) -> list[str]:
    """First those that differ from `unit` in a prefix alone, which is the commonest slip."""
    return sorted(rivals, key=lambda rival: not (rival.endswith(unit) or unit.endswith(rival)))


def _are_fractions(sample: pl.Series, field: Field) -> bool:
    """Fractions lie inside a range of 0-100 %, but fill only its first hundredth."""
    usual = field.plausible or (field.range if field.role == "outcome" else None)
    if usual is None or not 50 <= usual[1] < math.inf or len(sample) < FEWEST_FRACTIONS:
        return False
    small = (sample.abs() <= 1.02).all() and (sample >= 0.1).any()
    return bool(small) and sample.n_unique() >= FEWEST_ODD_VALUES


def _are_kelvins(sample: pl.Series) -> bool:
    """People choose round Celsius figures, so 298, 373 and 573.15 give themselves away."""
    distinct = sample.unique()
    steps = (distinct - 273) % 5
    rounded = (distinct > 190) & ((steps == 0) | ((steps - 0.15).abs() < 1e-6))
    return len(distinct) >= FEWEST_KELVINS and rounded.sum() >= 0.9 * len(distinct)
