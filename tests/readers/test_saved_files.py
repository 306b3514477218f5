"""What other programs do to a table on its way here."""

import pytest

from catalode import CatalodeError


def ingest(store, collection, text, encoding="utf-8"):
    return store.ingest(collection, ("runs.csv", text.encode(encoding)))


def test_a_category_saved_as_a_float_is_the_whole_number(store):
    rows = "".join(f"Pt,{facet},top,H,-0.3\n" for facet in ("111.0", "311.0", "311"))
    ingest(store, "adsorption", "surface,facet,site,adsorbate,delta_e_ev\n" + rows)
    assert set(store.sql("SELECT facet FROM adsorption")["facet"]) == {"111", "311"}


@pytest.mark.parametrize("unit", ["Â°C", "?C", "\ufffdC", "¡C", "¡æ"])
def test_a_garbled_unit_stops_the_ingest(store, unit):
    with pytest.raises(CatalodeError, match="garbled"):
        ingest(store, "hydrides", f"formula,Temperature ({unit}),pressure_atm\nTiFe,30,5\n")


def test_ranges_and_bounds_are_counted(store):
    summary = ingest(store, "hydrides", "formula,pressure_atm\nTiFe,3-5\nLaNi5,<2\nTiCo,~1\n")
    assert "range or a bound: 2." in str(summary)


def test_a_given_photon_flux_is_the_reported_one(store):
    ingest(store, "photo_her", "cocatalyst,acp_cm2_s,rate_umol_h\nPt,1e16,30\n")
    found = store.sql("SELECT acp_cm2_s, acp_reported_cm2_s FROM photo_her")
    assert found.rows() == [(None, 1e16)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_short_file_keeps_its_symbols(store, encoding):
    ingest(store, "hydrides", "formula,T (°C),reference\nTiFe,30 ± 1,Müller 3–5\n", encoding)
    assert store.sql("SELECT temperature_c, reference FROM hydrides").row(0) == (30, "Müller 3–5")


def test_dots_and_hyphens_in_a_header_do_not_matter(store):
    ingest(store, "hydrides", "Alloy,Temp. (K),Plateau-pressure (atm),Ref.\nTiFe,303.15,5,Li\n")
    found = store.sql("SELECT temperature_c, pressure_atm, reference FROM hydrides")
    assert found.rows() == [(30, 5, "Li")]


def test_a_row_that_lost_a_cell_does_not_store_an_address(store):
    rows = "Pt,H,-0.3,BEEF-vdW\nPd,H,-0.4,uploader@example.org\n"
    summary = ingest(store, "adsorption", "surface,adsorbate,delta_e_ev,functional\n" + rows)
    assert (summary.accepted, summary.quarantined) == (1, 1)
