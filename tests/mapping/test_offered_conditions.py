"""Which conditions a caption offers, and for which fields."""

import pytest

from catalode.mapping.offered_conditions import with_conditions
from catalode.readers import read_bytes
from catalode.schema.mapping import Mapping


@pytest.mark.parametrize(
    ("caption", "offered"),
    [
        ("Rates of samples calcined at 500 °C", {"calcination_c": "500 °C"}),
        ("Rates at room temperature over 5 h", {"temperature_c": "RT", "time_h": "5 h"}),
        (
            "Catalyst (20 mg), solution (100 mL)",
            {"catalyst_mass_g": "20 mg", "volume_ml": "100 mL"},
        ),
        ("Under 100 mW cm⁻²", {"intensity_mw_cm2": "100 mW cm⁻²"}),
        ("300 W Xe lamp, λ > 420 nm", {"lamp": "300 W Xe lamp, λ > 420 nm"}),
        ("Rates at 25 °C, and at 60 °C", {}),
        ("Rates at 25 and 60 °C", {}),
        ("Rates at 25, 40 or 60 °C", {}),
        ("Water splitting on TiO2 with a 95% interval", {}),
    ],
)
def test_offers(store, caption, offered):
    table = read_bytes("a.csv", b"rate\n1\n")
    table.context = caption
    accepting = Mapping(name="m", article={"accept": ["all"]})
    mapping, _ = with_conditions(table, store.definition("photo_her"), accepting)
    assert {name: source.assume[0].value for name, source in mapping.fields.items()} == offered
