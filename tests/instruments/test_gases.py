"""Hydrogen as it is measured, a whole NO test, and isotherms."""

import numpy as np
import pytest
from pytest import approx

from catalode.errors import CatalodeError
from tests.support import simulated_signals as simulated
from tests.support.exports import measure

HOURS = np.arange(0, 4.1, 0.5)
ML_PER_UMOL = 0.024465  # at 25 °C and 1 atm
PPM = 1e6 * 10 * HOURS * ML_PER_UMOL / 50  # of 10 µmol/h in 50 mL


@pytest.mark.parametrize(
    ("header", "readings", "settings"),
    [
        ("H2 (ppm)", PPM, {"headspace_ml": 50}),
        ("H2 (vol%)", PPM / 1e4, {"headspace_ml": 50}),
        ("H2 (ppm)", 2 * PPM, {"headspace_ml": 50, "gas_pressure_atm": 0.5}),
        ("H2 (Pa)", 0.101325 * PPM, {"headspace_ml": 50}),
        ("H2 (mL)", 10 * HOURS * 0.022414, {"gas_temperature_c": 0}),
        ("H2 (NmL)", 10 * HOURS * 0.022414, {}),
        ("H2 (mL STP)", 10 * HOURS * 0.022414, {}),
        ("H2 (sccm)", 0 * HOURS + 10 * 0.022414 / 60, {}),
        ("H2 (µg)", 20.159 * HOURS, {}),
        ("H2 (µmol/mL)", 0.2 * HOURS, {"headspace_ml": 50}),
        ("H2 (mg/L)", 0.80635 * HOURS, {"liquid_ml": 25}),
        ("Dissolved H2 (ppm)", 0.80635 * HOURS, {"liquid_ml": 25}),
        ("H2 (µmol/L)", 400 * HOURS, {"liquid_ml": 25}),
        ("Peak area", 5.2 * PPM, {"calibration": {5200: "0.1 vol%"}, "headspace_ml": 50}),
        (
            "Area (µV*s)",
            5 * PPM + 200,
            {"calibration": {5200: "1000 ppm", 25200: "5000 ppm"}, "headspace_ml": 50},
        ),
        (
            "H2 area",
            1e4 * HOURS,
            {"calibration": {1e4: "100 nmol"}, "injection_ml": 0.5, "headspace_ml": 50},
        ),
        ("H2 (ppm)", (HOURS > 1) * 1e6 * 10 * ML_PER_UMOL / 1200 + 5, {"flow_ml_min": 20}),
    ],
)
def test_every_reading_of_ten_micromoles_an_hour(export, header, readings, settings):
    found = measure("hydrogen", [export(f"Time (h),{header}", [HOURS, readings])], **settings)
    assert found.values["rate_umol_h"] == approx(10, rel=0.001)


@pytest.mark.parametrize(
    ("header", "settings", "remedy"),
    [
        ("H2 (ppm)", {}, "--headspace"),
        ("H2 (ppm)", {"headspace_ml": 5, "flow_ml_min": 5}, "either"),
        ("Peak area", {}, "--calibration"),
        ("Peak area", {"calibration": {5: "3"}}, "needs its unit"),
        ("H2 (umol)", {"headspace_ml": 5}, "--injection"),
        ("H2 (umol)", {"calibration": {5: "3 ppm"}}, "says otherwise"),
        ("H2 (umol)", {"light_min": (1, 3)}, "in minutes"),
        ("H2 (NmL)", {"gas_temperature_c": 25}, "says otherwise"),
        ("H2 (umol)", {"sampled_ml": 1}, "--sampled goes with --headspace"),
        ("O2 (umol)", {}, "--column"),
    ],
)
def test_what_is_missing_is_named(export, header, settings, remedy):
    with pytest.raises(CatalodeError, match=remedy):
        measure("hydrogen", [export(f"Time (h),{header}", [HOURS, PPM])], **settings)


def test_volumes_among_the_files_settings(export):
    settings = "Headspace volume (mL): 50\nLiquid volume: 0.1 L\nColumn flow: 30 mL/min\n"
    file = export(f"{settings}Time (h),H2 (ppm)", [HOURS, PPM])
    found = measure("hydrogen", [file])
    assert (found.values["rate_umol_h"], found.stated) == (approx(10, 1e-3), {"headspace_ml": 50})
    with pytest.raises(CatalodeError, match="--headspace says otherwise"):
        measure("hydrogen", [file], headspace_ml=40)


@pytest.mark.parametrize(
    ("settings", "readings"),
    [
        ("Headspace: 0,05 L\nGas temperature: 353.15 K", PPM * 353.15 / 298.15),
        ("Headspace: 50 cm3\nReactor pressure (kPa): 50.66", 2 * PPM),
        ("Flow rate: 20 sccm", 0 * HOURS + 1e6 * 10 * 0.022414 / 1200),
    ],
)
def test_the_gas_conditions_among_the_files_settings(export, settings, readings):
    found = measure("hydrogen", [export(f"{settings}\nTime (h),H2 (ppm)", [HOURS, readings])])
    assert found.values["rate_umol_h"] == approx(10, rel=0.001)


@pytest.mark.parametrize("header", ["H2 (ppm)", "H2 (umol)"])
def test_what_sampling_takes_is_added_back_in_each_cycle(export, header):
    # A tenth is taken at each reading, and 5 µmol come between two: a geometric series.
    left = np.tile(5 * (1 - 0.9 ** np.arange(len(HOURS))) / 0.1, 2)
    readings = left * 1e6 * ML_PER_UMOL / 50 if "ppm" in header else left
    file = export(f"Time (h),{header}", [np.tile(HOURS, 2), readings])
    found = measure("hydrogen", [file], headspace_ml=50, sampled_ml=5).values
    assert (found["rate_umol_h"], found["cycle_2_rate_umol_h"]) == approx((10, 10), rel=0.001)


@pytest.mark.parametrize(
    ("header", "times", "hours"),
    [
        ("Time", ["0:00", "48:00", "96:00", "144:00"], [0, 48, 96, 144]),
        ("Time (mm:ss)", ["00:00", "15:00", "30:00", "52:30"], [0, 0.25, 0.5, 0.875]),
        ("Time", ["22:00", "23:30", "01:00", "02:00"], [0, 1.5, 3, 4]),
        ("Time", [f"0{day}/03/2024 09:00" for day in (1, 2, 3, 5)], [0, 24, 48, 96]),
        ("Time", [f"3/{day}/24 9:00 PM" for day in (1, 2, 3, 5)], [0, 24, 48, 96]),
        ("Time", ["30-Apr-2024 09:00", "30-Apr-2024 12:00", "01-May-2024 16:00"], [0, 3, 31]),
        ("Date,Time", ["01.03.2024,09:00", "01.03.2024,12:00", "02.03.2024,16:00"], [0, 3, 31]),
    ],
)
def test_clocks_dates_and_stopwatches(export, header, times, hours):
    file = export(f"{header},H2 (umol)", [times, 10 * np.array(hours)])
    assert measure("hydrogen", [file]).values["rate_umol_h"] == approx(10)


@pytest.mark.parametrize(("end", "dark_rate"), [(130, 0), (240, 54)])
def test_a_dark_period_of_one_reading_or_with_a_rate_of_its_own(export, end, dark_rate):
    minutes = np.arange(0, end + 1, 10)
    amount = np.interp(minutes, [40, 120], [0, 400]) + dark_rate * minutes / 60
    found = measure("hydrogen", [export("Time (min),H2 (umol)", [minutes, amount])])
    assert found.values["rate_umol_h"] == approx(300 + dark_rate)


def test_a_dead_last_cycle_is_not_passed_over(export):
    amount = np.concatenate([rate * np.arange(5) for rate in (100, 80, 0)])
    found = measure("hydrogen", [export("Time (h),H2 (umol)", [np.arange(15), amount])])
    assert "retained_pct" in found.withheld.keys() - found.values.keys()


def test_a_header_names_no_sample(export):
    names = [f"inj{number}" for number in range(len(HOURS))]
    assert not measure(
        "hydrogen", [export("Sample,Time (h),H2 (umol)", [names, HOURS, PPM])]
    ).stated


@pytest.mark.parametrize(
    ("header", "scales"),
    [
        ("NO (ppb),NO2", (1000, 1000)),
        ("NO (µg/m3),NO2 (µg/m3)", (1226.5, 1880.5)),
        ("NO (ppm)", (1,)),
    ],
)
def test_gases_in_other_units_or_no_alone(export, header, scales):
    time = np.arange(100)
    lit = (time >= 20) & (time < 70)
    gases = [scale * gas for scale, gas in zip(scales, (1 - 0.2 * lit, 0.06 * lit), strict=False)]
    found = measure("nox", [export(f"No,Time (min),{header}", [time + 1, time, *gases])]).values
    assert list(found.values()) == approx([20, 14, 30, 1] if scales[1:] else [20, 1], rel=0.002)


def test_the_gas_conditions_are_assumed_aloud(export):
    found = measure("hydrogen", [export("Time (h),H2 (ppm)", [HOURS, PPM])], headspace_ml=50)
    assert "Assumed: gas volumes are at 25 °C" in str(found)


@pytest.mark.parametrize("light", [None, (40, 120)])
def test_dark_light_dark(export, rng, light):
    minutes = np.arange(0, 181, 5)
    amount = np.interp(minutes, [40, 120, 180], [0, 400, 250]) + rng.normal(0, 1, len(minutes))
    found = measure(
        "hydrogen", [export("Time (min),H2 (umol)", [minutes, amount])], light_min=light
    )
    assert found.values["rate_umol_h"] == approx(300, rel=0.01)
    assert ("at 40-120 min" in str(found)) == (light is None)


@pytest.mark.parametrize("starts", [(0, 4.5, 9), (0, 4, 8), (0, 0, 0)])
def test_three_cycles(export, rng, starts):
    hours = np.concatenate([start + np.arange(5) for start in starts])
    amount = np.concatenate([rate * np.arange(5) for rate in (100, 90, 80)]) + rng.normal(0, 1, 15)
    found = measure("hydrogen", [export("Time (h),H2 (umol)", [hours, amount])]).values
    names = ["rate_umol_h", *(f"cycle_{n}_rate_umol_h" for n in (1, 2, 3)), "retained_pct"]
    assert [found[name] for name in names] == approx([100, 100, 90, 80, 80], rel=0.03)


def test_a_sensors_log_with_several_times_and_other_sensors(export):
    seconds = np.arange(0, 2100, 3)
    dissolved = np.interp(seconds, [600, 1500, 2100], [0, 100, 40])
    clock = [f"2025-10-21 01:{s // 60:02}:{s % 60:02}" for s in seconds]
    header = (
        "Time (YYYY-MM-DD hh:mm:ss);Time (ms);Time since start (s);Raw, Sensor 1 - H2 (MilliVolt);"
        "Sensor 1 - H2 (μmol/L);Sensor 2 - O2 (μmol/L);Sensor 3 - Temperature (°C)"
    )
    columns = [clock, seconds * 7 % 1000, seconds, 1.2 * dissolved, dissolved, dissolved / 2]
    found = measure("hydrogen", [export(header, [*columns, seconds * 0 + 20], ";")])
    assert found.values["rate_umol_l_h"] == approx(400, rel=0.005)
    assert "--liquid" in found.withheld["rate_umol_h"]


def test_catalysts_side_by_side_but_not_other_gases(store, export):
    header = "Time (h),Co (umol),N2-treated (umol),CO (umol),O2 (umol),H2-TiO2 (umol)"
    table = store.measure_each("hydrogen", export(header, [HOURS, *[3 * HOURS] * 5])).table
    assert table["sample"].to_list() == ["Co", "N2-treated", "H2-TiO2"]
    assert 'no hydrogen under "CO (umol)"' in table["notes"][0]


def test_a_figures_series_per_gram(store, export):
    names = np.repeat(["Pt 1 wt%", "bare"], len(HOURS))
    cells = [f"{amount:.3f} ± 0.004" for amount in np.r_[2 * HOURS, 0.5 * HOURS]]
    columns = [names, np.r_[HOURS, HOURS], cells, ["3a"] * 18, ["true"] * 18]
    file = export("series,Time (h),H2 (mmol/g),figure,digitised", columns)
    table = store.measure_each("hydrogen", file).table
    assert dict(table.select("sample", "rate_umol_g_h").rows()) == {"Pt 1 wt%": 2000, "bare": 500}


@pytest.mark.parametrize("light", [None, (40, 340)])
@pytest.mark.parametrize("end", [370, 420, 600])
def test_dark_adsorption_and_the_flush_are_no_inlet(export, rng, light, end):
    time = np.arange(end)
    lit, flowing = (time >= 40) & (time < 340), time < 370
    adsorbed = 400 * np.exp(-(time - 10) / 6) * ((time >= 10) & (time < 40))
    no, no2 = rng.normal([flowing * (1000 - 200 * lit - adsorbed), 60 * lit], 3)
    file = export("Time (min),NO (ppb),NO2 (ppb)", [time, no, no2])
    found = measure("nox", [file], light_min=light).values
    assert list(found.values()) == approx([20, 14, 30, 1], rel=0.02)


def test_gases_as_a_figures_series(export, rng):
    time, no, no2 = simulated.nox_trace(20, 50, rng)
    columns = [np.repeat(["NO", "NO₂"], len(time)), np.r_[time, time + 0.05], np.r_[no, no2]]
    found = measure("nox", [export("series,Time (min),Concentration (ppm)", columns)]).values
    assert (found["no_conversion_pct"], found["no2_selectivity_pct"]) == approx((20, 50), rel=0.02)


def test_pressure_in_mm_hg(export):
    pressure = [2, 8, 18, 20, 20.1, 20.2, 20.3, 20.4, 20.5, 20.6, 24, 40, 90, 300]
    file = export("Temperature: 298.15 K\nH/M,Pressure (mm Hg)", [np.arange(1, 15) / 10, pressure])
    found = measure("pct", [file]).values
    assert found["temperature_c"] == 25
    assert found["absorption_pressure_atm"] == approx(20.3 / 760, rel=0.01)


def test_isotherms_in_series_that_are_named_by_temperature(store, export, rng):
    celsius, atm, content = simulated.isotherms(30.8, 108, rng)
    names = [f"{25 * round(each / 25) + 273} K" for each in celsius]
    file = export("series,H (wt%),P (atm)", [names, content, atm])
    assert measure("pct", [file]).values["enthalpy_kj_mol"] == approx(30.8, rel=0.02)
    with pytest.raises(CatalodeError, match="--temperature 25 says otherwise"):
        measure("pct", [file], temperature_c=[25])
    alloys = [f"alloy {name[:3]} at 25 °C" for name in names]
    file = export("series,H (wt%),P (atm)", [alloys, content, atm])
    assert len(store.measure_each("pct", file).samples) == 3


@pytest.mark.parametrize("cell", ["", "n/a", "#REF!"])
def test_a_first_row_with_no_time_is_no_header(export, cell):
    file = export("Time (h),H2 (umol)", [[cell, *HOURS[1:]], 10 * HOURS])
    assert measure("hydrogen", [file]).values["rate_umol_h"] == approx(10)
