"""Each unit's size, against pint's."""

import pint
import pytest

from catalode.schema.units.parse import _PREFIXED, _SYMBOLS, parse_unit
from catalode.schema.units.sizes import size_of

UNKNOWN_TO_PINT = {
    "sun": "0.1 watt / centimeter ** 2",
    "einstein": "1 mole",
    "sccm": "1 milliliter / minute",
    "turns_per_minute": "1 / minute",
    "degC": "1 delta_degC",
    "degF": "1 delta_degF",
}


def test_every_symbol_has_the_size_that_pint_gives():
    registry = pint.UnitRegistry()
    prefixed = [
        p + symbol for symbol, each in _PREFIXED.items() for p in each if symbol != "einstein"
    ]
    names = {parse_unit(symbol).terms[0].name for symbol in [*_SYMBOLS, *prefixed, "%", "ppm"]}
    for name in names - {"count", "angular_degree"}:
        size = size_of([(name, 1)])
        base = " * ".join(f"{unit} ** {power}" for unit, power in size.dimensions)
        expected = registry.Quantity(UNKNOWN_TO_PINT.get(name, f"1 {name}")).m_as(base)
        assert float(size.factor) == pytest.approx(expected, rel=1e-11, abs=0), name
